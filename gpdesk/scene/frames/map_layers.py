"""What a map or a raster can show of a prediction."""

import math
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.prediction import Prediction
from gpdesk.scene.scene import Scene
from gpdesk.scene.survey import LayerName
from gpdesk.table.table import Column


@dataclass(frozen=True, eq=False)
class MapLayer:
    title: str
    values: Array
    of_y: bool  # whether it is in the units of y


def map_layer(name: LayerName, scene: Scene, likelihood: Likelihood, found: Prediction) -> MapLayer:
    """Chances and quantiles are of the true value, without the noise of a measurement."""
    y, survey = scene.measurements.y, scene.survey
    if name == "sd":
        return _uncertainty(y, likelihood, found)
    label = y.label
    if likelihood.counted and not scene.measurements.labels:
        label = f"{'chance' if likelihood.outcome == 'binary' else 'rate'} of {label}"
    if name == "estimate":
        return MapLayer(f"Predicted {label}", found.estimate, True)
    if name == "quantile":
        title = f"{100 * survey.quantile:g}% quantile of {label}"
        return MapLayer(title, found.quantile(survey.quantile), True)
    if survey.threshold is None:
        raise InputError("The chance of passing a limit needs a limit.")
    title = f"Chance that {label} is above {survey.threshold:.12g}"
    return MapLayer(title, found.chance_above(survey.threshold), False)


def usual_threshold(scene: Scene) -> float:
    """A round number near the median of y, which stands in until a limit is typed."""
    ys = scene.measurements.y.values[scene.measurements.complete]
    if scene.measurements.is_chance or not len(ys):
        return 0.5
    return float(np.round(np.median(ys), 1 - math.floor(math.log10(ys.std() or 1))))


def _uncertainty(y: Column, likelihood: Likelihood, found: Prediction) -> MapLayer:
    """The function's sd in the units of y, to first order. That of a logarithm is relative."""
    spread = found.spread
    if likelihood.transform == "log":
        return MapLayer("Uncertainty (1 sd, in % of the value)", 100 * spread, False)
    if (scale := likelihood.scale).closed:  # A first order would pass the limits.
        spread = (scale.inverse(found.centre + spread) - scale.inverse(found.centre - spread)) / 2
    else:
        spread = spread * scale.stretch(found.estimate)
    return MapLayer(f"Uncertainty (1 sd{y.unit and f', in {y.unit}'})", spread, False)
