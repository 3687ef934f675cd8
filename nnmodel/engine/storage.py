"""A fitted model as plain JSON values, and back. Nothing relies on key order, which jsonb does not keep."""

from dataclasses import asdict
from typing import Any

import numpy as np

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.coding import CategoryCoding, InputCoding, NumberCoding, TargetScale
from nnmodel.engine.descent import Descent
from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.fitted import Fitted, Predictor, Validation
from nnmodel.engine.intervals import Intervals, NoInterval
from nnmodel.engine.network import Layer, Network
from nnmodel.engine.presets import Preset
from nnmodel.engine.samples import Unusable
from nnmodel.engine.training import Epoch, History, Stopping, StopReason

# The stored keys are the dataclasses' field names, so renaming a field makes a new format.
FORMAT_VERSION = 1


def to_dict(fitted: Fitted) -> dict[str, Any]:
    return {"format": FORMAT_VERSION, **_plain(asdict(fitted))}


def from_dict(stored: dict[str, Any]) -> Fitted:
    if stored.get("format") != FORMAT_VERSION:
        raise EngineError(Reason.UNKNOWN_FORMAT)
    return Fitted(
        preset=_preset(stored["preset"]),
        seed=stored["seed"],
        predictor=_predictor(stored["predictor"]),
        intervals=_intervals(stored["intervals"]),
        validation=Validation(**stored["validation"]),
        out_of_fold=tuple(stored["out_of_fold"]),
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


def _layers(stored: list[dict[str, Any]]) -> tuple[Layer, ...]:
    return tuple(Layer(layer["width"], _activation(layer["activation"])) for layer in stored)


def _preset(stored: dict[str, Any]) -> Preset:
    return Preset(
        name=stored["name"],
        hidden=_layers(stored["hidden"]),
        output=_activation(stored["output"]),
        trainer=Descent(**stored["trainer"]),
        stopping=Stopping(**stored["stopping"]),
    )


def _column(stored: dict[str, Any]) -> NumberCoding | CategoryCoding:
    if "categories" in stored:
        return CategoryCoding(stored["name"], tuple(stored["categories"]), tuple(stored["shares"]))
    return NumberCoding(**stored)


def _predictor(stored: dict[str, Any]) -> Predictor:
    network = stored["network"]
    parameters = np.array(network["parameters"], np.float32)
    return Predictor(
        coding=InputCoding(tuple(map(_column, stored["coding"]["columns"]))),
        network=Network(network["input_width"], _layers(network["layers"]), parameters),
        scale=TargetScale(**stored["scale"]),
    )


def _intervals(stored: dict[str, Any] | str) -> Intervals | NoInterval:
    if isinstance(stored, str):
        return NoInterval(stored)
    return Intervals(**stored | {"indicators": tuple(stored["indicators"])})


def _history(stored: dict[str, Any]) -> History:
    curve = tuple(Epoch(**epoch) for epoch in stored["curve"])
    return History(curve, stored["best_epoch"], StopReason(stored["stop_reason"]))
