"""The engine's CPU time beside scikit-learn's MLPRegressor: equal width, activation and batch size, in float32."""

import time
import timeit
import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from benchmarks.models import tables
from benchmarks.models.tables import Rows
from benchmarks.report import Figure, Unit
from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.fitting import rmse
from nnmodel.engine.network import Layer, Network, Objective
from nnmodel.engine.training.optimizers import Adam

BATCH_SIZE = 200
RATE = 0.04
MAX_EPOCHS = 200
SEEDS = 3
# The error to reach is scikit-learn's lowest, with this much to spare, so that its last crawl does not count.
TOLERANCE = 1.02


def run(size: str) -> list[Figure]:
    warnings.simplefilter("ignore", ConvergenceWarning)  # Its runs are cut short on purpose.
    figures = []
    for name, rows, width in (
        ("5,820 × 11", tables.ratings("one must pass", 5820, 11), 12),
        ("67,188 × 64", tables.grades(67_188, 64), 32),
    ):
        scaled = Rows(*(((part - part.mean(axis=0)) / part.std(axis=0)).astype(np.float32) for part in rows))
        known, unseen = scaled.split(len(rows.target) * 4 // 5)
        for rate, note in ((0.001, "its default rate"), (RATE, "our rate")):
            leads = [_training_lead(known, unseen, width, rate, seed) for seed in range(SEEDS)]
            figures.append(
                Figure(f"train {name}, against scikit-learn at {note}", float(np.median(leads)), Unit.LEAD, 5)
            )
        figures.append(
            Figure(f"predict {name}, against scikit-learn", _prediction_lead(scaled, width), Unit.LEAD, 2)
        )
    return figures


def _training_lead(known: Rows, unseen: Rows, width: int, rate: float, seed: int) -> float:
    """The ratio of the times to one validation error, or 0 if the engine never gets there."""
    peer = _peer(width, rate, seed)
    errors = [rmse(peer.partial_fit(*known).predict(unseen.inputs), unseen.target) for _ in range(MAX_EPOCHS)]
    goal = TOLERANCE * min(errors)
    # One call to fit, since partial_fit checks its input again at every epoch.
    epochs = 1 + int(np.argmax(np.array(errors) <= goal))
    theirs = _seconds(lambda: _peer(width, rate, seed, epochs).fit(*known), 1)

    rng = np.random.default_rng(seed)
    network = _network(known, width, rng)
    watched = Objective(network, unseen.inputs.T, unseen.target[np.newaxis])
    ours: list[float] = []

    def is_done(_training_error: float) -> bool:
        ours.append(watched.error() ** 0.5)
        return ours[-1] <= goal or len(ours) >= MAX_EPOCHS

    started = time.process_time()
    Adam(RATE, BATCH_SIZE, rng).run(Objective(network, known.inputs.T, known.target[np.newaxis]), is_done)
    return theirs / (time.process_time() - started) if ours[-1] <= goal else 0


def _prediction_lead(rows: Rows, width: int) -> float:
    peer, network = _peer(width, 0.001, 0, 1).fit(*rows), _network(rows, width, np.random.default_rng(0))
    return _seconds(lambda: peer.predict(rows.inputs), 30) / _seconds(
        lambda: network.predict(rows.inputs.T), 30
    )


def _peer(width: int, rate: float, seed: int, epochs: int = MAX_EPOCHS) -> MLPRegressor:
    return MLPRegressor(
        hidden_layer_sizes=(width,),
        activation="logistic",
        batch_size=BATCH_SIZE,
        learning_rate_init=rate,
        max_iter=epochs,
        n_iter_no_change=epochs,
        random_state=seed,
    )


def _network(rows: Rows, width: int, rng: np.random.Generator) -> Network:
    layers = (Layer(width, Activation(Function.CENTRED_SIGMOID)), Layer(1, Activation(Function.LINEAR)))
    return Network.random(rows.inputs.shape[1], layers, rng)


def _seconds(work: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(work, timer=time.process_time, repeat=repeats, number=1))
