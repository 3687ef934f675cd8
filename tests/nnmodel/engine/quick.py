"""The default network, trained briefly, for tests that are not about its accuracy."""

from dataclasses import replace

from nnmodel.engine import fitting
from nnmodel.engine.presets import MONOTONE

BRIEF = replace(MONOTONE, max_epochs=30, members=1)


def fit(samples, preset=BRIEF, seed=0, **options):
    return fitting.fit(samples, preset, seed, **options)
