"""A fitted model as plain JSON values, and back. Nothing relies on key order, which jsonb does not keep."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.data.coding import CategoryCoding, InputCoding, NumberCoding, Scaling
from nnmodel.engine.data.samples import Unusable
from nnmodel.engine.data.targets import Levels, TargetScale
from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.fitted import Fitted, Validation
from nnmodel.engine.network import Layer, Network
from nnmodel.engine.predictor import Predictor
from nnmodel.engine.presets import Method, Preset, Sizing
from nnmodel.engine.training.loop import Epoch, History, StopReason
from nnmodel.engine.training.rehearsal import Memory
from nnmodel.engine.validation.baselines import Line
from nnmodel.engine.validation.blending import Shares
from nnmodel.engine.validation.importance import Importance
from nnmodel.engine.validation.intervals import Intervals, NoInterval

# The stored keys are the dataclasses' field names, so renaming a field makes a new format.
# The one exception is a preset's `validation_fraction`, which is stored as `spare_share`.
FORMAT_VERSION = 2


def to_dict(fitted: Fitted) -> dict[str, Any]:
    stored = _plain(asdict(replace(fitted, out_of_fold=(), out_of_fold_chances=None)))
    del stored["out_of_fold"], stored["out_of_fold_chances"]
    stored["preset"]["spare_share"] = stored["preset"].pop("validation_fraction")
    return {"format": FORMAT_VERSION, **stored}


def from_dict(stored: dict[str, Any]) -> Fitted:
    if stored.get("format") != FORMAT_VERSION:
        raise EngineError(Reason.UNKNOWN_FORMAT)
    return Fitted(
        preset=_preset(stored["preset"]),
        seed=stored["seed"],
        predictor=_predictor(stored["predictor"]),
        intervals=_intervals(stored["intervals"]),
        validation=Validation(**stored["validation"]),
        out_of_fold=(),
        importance=tuple(Importance(**entry) for entry in stored["importance"]),
        memory=_memory(stored["memory"]),
        indicators=tuple(stored["indicators"]),
        falling_columns=tuple(stored["falling_columns"]),
        history=_history(stored["history"]),
        ignored_columns={name: Unusable(why) for name, why in stored["ignored_columns"].items()},
        filled_blanks=dict(stored["filled_blanks"]),
    )


def _plain(value: Any) -> Any:
    match value:
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case tuple():
            return [_plain(item) for item in value]
        case np.ndarray():
            return value.tolist()
        case str():  # Enum members become their values.
            return str(value)
    return value


def _activation(stored: dict[str, Any]) -> Activation:
    return Activation(Function(stored["function"]), stored["steepness"])


def _network(stored: dict[str, Any]) -> Network:
    layers = (Layer(**layer | {"activation": _activation(layer["activation"])}) for layer in stored["layers"])
    return Network(stored["input_width"], tuple(layers), np.array(stored["parameters"], np.float32))


def _preset(stored: dict[str, Any]) -> Preset:
    kinds = {
        "method": Method,
        "sizing": Sizing,
        "activation": Function,
        "output": Function,
        "scaling": Scaling,
    }
    values = stored | {name: kind(stored[name]) for name, kind in kinds.items()}
    return Preset(validation_fraction=values.pop("spare_share"), **values)


def _memory(stored: dict[str, Any]) -> Memory:
    return Memory(stored["samples"], *(np.array(stored[name]) for name in ("mean", "axes", "rest")))


def _scale(stored: dict[str, Any]) -> TargetScale | Levels:
    return (
        Levels(**stored | {"values": tuple(stored["values"])})
        if "values" in stored
        else TargetScale(**stored)
    )


def _column(stored: dict[str, Any]) -> NumberCoding | CategoryCoding:
    if "categories" in stored:
        return CategoryCoding(stored["name"], tuple(stored["categories"]), tuple(stored["shares"]))
    return NumberCoding(**stored)


def _predictor(stored: dict[str, Any]) -> Predictor:
    return Predictor(
        coding=InputCoding(tuple(map(_column, stored["coding"]["columns"]))),
        networks=tuple(map(_network, stored["networks"])),
        scale=_scale(stored["scale"]),
        lines=tuple(Line(np.array(line["weights"]), line["offset"]) for line in stored["lines"]),
        shares=Shares(*stored["shares"]),
    )


def _intervals(stored: dict[str, Any] | str) -> Intervals | NoInterval:
    if isinstance(stored, str):
        return NoInterval(stored)
    return Intervals(**stored | {"indicators": tuple(stored["indicators"])})


def _history(stored: dict[str, Any]) -> History:
    curve = tuple(Epoch(*epoch) for epoch in stored["curve"])
    return History(curve, stored["best_epoch"], StopReason(stored["stop_reason"]))
