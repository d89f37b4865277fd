"""Leaves out of a figure what the user has chosen not to show."""

from dataclasses import replace
from typing import get_args

import numpy as np

from gpdesk.arrays import Mask
from gpdesk.scene.figure_style import Layer
from gpdesk.scene.frames.cloud import Markers
from gpdesk.scene.frames.curve import Curve
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.groups import uncrowded
from gpdesk.scene.scene import Display, Scene
from gpdesk.table.table import Use

Layers = frozenset[Layer]


def window_layers(display: Display) -> Layers:
    drawn = {
        "curve": display.mean,
        "function": display.function_band,
        "observed": display.observed_band,
        "samples": display.samples > 0,
    }
    return frozenset(layer for layer in get_args(Layer) if drawn.get(layer, True))


def figure_layers(scene: Scene) -> Layers:
    display = scene.display if "function" in scene.figure.hidden else uncrowded(scene)
    return window_layers(display).union(scene.figure.shown).difference(scene.figure.hidden)


def displaying(display: Display, layers: Layers) -> Display:
    return replace(
        display,
        mean=display.mean or "curve" in layers,
        function_band="function" in layers,
        observed_band="observed" in layers,
        samples=(display.samples or Display.samples) if "samples" in layers else 0,
        animate=False,
    )


def shown_rows(uses: np.ndarray, layers: Layers) -> Mask:
    """Pending runs are not measurements, and are always shown."""
    measured = np.where(uses == Use.MASKED, "masked" in layers, "points" in layers)
    return np.asarray(measured | (uses == Use.PENDING))


def stripped(frame: Frame, layers: Layers) -> Frame:
    """The frame without the hidden layers that `displaying` cannot switch off."""

    def curves(own: tuple[Curve, ...]) -> tuple[Curve, ...]:
        return tuple(_stripped_curve(c, layers) if c.role == "main" else c for c in own)

    slices = tuple(
        replace(
            each,
            curves=curves(each.curves),
            points=_stripped_points(each.points, layers),
            setting=each.setting if "setting" in layers else None,
        )
        for each in frame.slices
    )
    if maps := frame.maps:
        kept = shown_rows(frame.recipe.measurements.table.uses.array[maps.rows], layers)
        rows, points, fitted = maps.rows[kept], maps.points[kept], maps.fitted[kept]
        sides = None if maps.sides is None else maps.sides[kept]
        maps = replace(maps, rows=rows, points=points, fitted=fitted, sides=sides)
    grouping = frame.grouping and replace(frame.grouping, lists_hidden=False)
    others = tuple(replace(each, frame=stripped(each.frame, layers)) for each in frame.others)
    frame = replace(frame, curves=curves(frame.curves), slices=slices, maps=maps)
    return replace(frame, grouping=grouping, others=others)


def _stripped_curve(curve: Curve, layers: Layers) -> Curve:
    return replace(
        curve,
        with_mean="curve" in layers,
        extent=curve.extent if "beyond" in layers else None,
        discounted=curve.discounted if "points" in layers else curve.discounted[:0],
    )


def _stripped_points(points: Markers | None, layers: Layers) -> Markers | None:
    return points and points.take(shown_rows(points.uses, layers))
