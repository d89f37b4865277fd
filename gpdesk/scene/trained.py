"""The result of training a scene. It can be recomputed, so it is cached outside the undo stack."""

from dataclasses import dataclass, replace

from gpdesk.gp.data import Data
from gpdesk.gp.model import Component, Model
from gpdesk.scene.scene import Recipe, Scene


@dataclass(frozen=True)
class Trained:
    """The result of training so far, and its history.

    For an Automatic scene, `losses` and `path` cover only the plain model that is trained first.
    """

    model: Model  # with the best hyperparameters so far; for an Automatic scene, the mixture
    losses: tuple[float, ...] = ()  # minus the log marginal likelihood per row, at each step
    finished: bool = False
    path: tuple[tuple[float, ...], ...] = ()  # the hyperparameters at each step


def leader_of(scene: Scene, trained: Trained | None) -> Model:
    """The model that Prior, Manual and the sliders show."""
    return trained.model if trained and scene.model.automatic else scene.model


def recipe_of(scene: Scene, trained: Trained | None) -> Recipe:
    """The scene's main curve. It has the manual hyperparameters until training reports some."""
    if trained and scene.mode == "trained":
        return Recipe(scene.measurements, trained.model, scene.mode)
    return Recipe(scene.measurements, leader_of(scene, trained).held(), scene.mode)


def same_form(one: Model, other: Model) -> bool:
    """Whether two models have the same hyperparameters on the same scales."""
    forms = ((m.names, m.mean, m.log_inputs, m.likelihood.scale) for m in (one, other))
    return next(forms) == next(forms)


def carried_over(trained: Trained | None, before: Scene, scene: Scene) -> Trained | None:
    """The previous scene's training result, as a preview for this scene, if it still applies."""
    if trained is None:
        return None
    if scene.model.automatic:
        return (
            Trained(trained.model) if _apart_from_rows(before) == _apart_from_rows(scene) else None
        )
    old, new = ((m.names, m.likelihood.outcome) for m in (trained.model, scene.model))
    if old != new:
        return None
    pairs = zip(scene.model.hyperparameters, trained.model.numbers, strict=True)
    return Trained(scene.model.with_hyperparameters(v if v.held else v.at(n) for v, n in pairs))


def admitting(mixture: Model, data: Data) -> Model | None:
    """The mixture without the models that cannot take these data, such as log y when a y < 0."""
    numeric = data.error is not None or data.censored is not None
    kept = [
        each
        for each in mixture.components
        if each.model.likelihood.admits(data.y, shares=data.trials is not None).all()
        and not (numeric and each.model.likelihood.counted)
        and (data.x[:, list(each.model.log_inputs)] >= 0).all()
    ]
    if len(kept) == len(mixture.components) or not kept:
        return mixture if kept else None
    total = sum(each.weight for each in kept)
    others = tuple(Component(each.weight / total, each.model) for each in kept[1:])
    return replace(kept[0].model, others=others)


def _apart_from_rows(scene: Scene) -> object:
    measurements = scene.measurements
    scalings = [column.scaling for column in (*measurements.inputs, measurements.y)]
    return replace(scene.model, thorough=False), measurements.roles, measurements.levels, scalings
