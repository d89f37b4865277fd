"""Edits of a scene's model: its hyperparameters, and the terms and factors of its kernel."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gpdesk.errors import InputError
from gpdesk.gp.design import field_over
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.families import Family, Inputs, Radial
from gpdesk.gp.kernels.kernel import Factor, Hyperparameter, Kernel, Status, Term
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.likelihoods.outcomes import OutcomeName
from gpdesk.gp.likelihoods.transforms import TransformName
from gpdesk.gp.model import EVERY_CHOICE, Choice, Model
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.scales import observed_by, suited
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Measurements

# This maps each field of a model to the Automatic choice that setting the field fixes.
CHOICE_OF: dict[str, Choice] = {
    "mean": "mean",
    "transform": "transform",
    "heteroscedastic": "noise",
    "robust": "robust",
    "log_inputs": "log_inputs",
    "outcome": "outcome",
}


def automatic(scene: Scene) -> Scene:
    """Switch to the Automatic model, which makes every choice from the data.

    What the user knows and the data cannot show stays: a direction, and limits.
    """
    from gpdesk.gp.selection.recognition import natural_limits  # Importing it at launch is slow.

    if scene.model.automatic:
        return scene
    # The search itself decides whether to train for forecasts.
    training = "averaged" if scene.model.training == "series" else scene.model.training
    old = scene.model
    options = ModelOptions(training=training, solver=old.solver, direction=old.direction)
    limits = old.likelihood.low, old.likelihood.high
    if old.likelihood.is_limited and limits != natural_limits(scene.measurements.data()):
        options = replace(options, limits=limits)
    model = options.model()
    return replace(scene.with_response(model=suited(model, scene.measurements)), mode="trained")


def look_harder(scene: Scene, thorough: bool = True) -> Scene:
    return with_model(automatic(scene), thorough=thorough)


def by_hand(scene: Scene, leader: Model) -> Scene:
    """Replace an Automatic model by its leading model, which the user can then edit."""
    return scene.with_response(model=leader.by_hand.guessed()) if scene.model.automatic else scene


def left_to_data(scene: Scene, field: str) -> Scene:
    """Let an Automatic model choose this field from the data again."""
    return scene.with_response(
        model=suited(_leaving_open(scene.model, field).plain, scene.measurements)
    )


def with_outcome(
    scene: Scene, outcome: OutcomeName, low: float | None = None, high: float | None = None
) -> Scene:
    """Say what kind of result y is, and for a number its natural limits."""
    if scene.measurements.is_chance and outcome != "binary":
        raise InputError("With labels or trials, y can only be yes or no.")
    model, likelihood = scene.model, scene.model.likelihood.with_outcome(outcome, low, high)
    if likelihood.counted:  # It has none of these choices, so a later number gets them afresh.
        model = _leaving_open(model, "transform", "heteroscedastic", "robust")
    return _with_checked(scene, _fixing(model, "outcome"), likelihood)


def with_limits_of(scene: Scene, leader: Model) -> Scene:
    """Fix the limits that Automatic found, which it would not look for beside a set transform."""
    found = leader.likelihood
    return with_outcome(scene, "number", found.low, found.high) if found.is_limited else scene


def without_outcome(model: Model) -> Model:
    """The model for another y, of which nothing is known."""
    return observed_by(_leaving_open(model, "outcome"), model.likelihood.with_outcome("number"))


def with_model(scene: Scene, **changes: Any) -> Scene:
    return scene.with_response(model=replace(_fixing(scene.model, *changes), **changes))


def takes_direction(measurements: Measurements) -> bool:
    """Whether the curve can be made to only rise or fall: just one input is not a category."""
    return sum(column.kind != "category" for column in measurements.inputs) == 1


def with_likelihood(scene: Scene, **changes: Any) -> Scene:
    return scene.with_response(model=_fixing(scene.model, *changes).with_likelihood(**changes))


def with_transform(scene: Scene, transform: TransformName | None) -> Scene:
    """A transform changes the units of the amplitudes and the noise, so it resets them."""
    scene = scene.with_response(model=_fixing(scene.model, "transform"))
    if transform == scene.model.likelihood.transform:
        return scene
    return _with_checked(scene, scene.model, replace(scene.model.likelihood, transform=transform))


def with_log_inputs(scene: Scene, log_inputs: tuple[int, ...]) -> Scene:
    return _rescaled(scene, _fixing(scene.model, "log_inputs").with_log_inputs(log_inputs))


def retrained(scene: Scene, change: Callable[[Model], Model]) -> Scene:
    return replace(_rescaled(scene, change(scene.model)), mode="trained")


def with_value(scene: Scene, index: int, number: float, status: Status) -> Scene:
    values = list(scene.model.hyperparameters)
    value = values[index].at(number, status)
    values[index] = formula.checked(value, value.parameter.name.capitalize())
    return scene.with_response(model=scene.model.by_hand.with_hyperparameters(values))


def copy_to_manual(scene: Scene, trained: Model) -> Scene:
    scene = by_hand(scene, trained)
    pairs = zip(scene.model.hyperparameters, trained.numbers, strict=True)
    values = (value if value.held else value.at(number, "guess") for value, number in pairs)
    model = scene.model.with_hyperparameters(values)
    return replace(scene.with_response(model=model), mode="manual")


def set_manual(scene: Scene, model: Model) -> Scene:
    """Copy all of the model's hyperparameters to Manual, overwriting locked ones too."""
    scene = by_hand(scene, model)
    return copy_to_manual(scene.with_response(model=scene.model.at(model.numbers)), model)


def with_kernel(scene: Scene, kernel: Kernel) -> Scene:
    if not kernel.terms:
        raise InputError("A kernel needs at least one term.")
    return _with_initialised(scene, replace(scene.model.by_hand, kernel=kernel))


def _fixing(model: Model, *fields: str) -> Model:
    """Setting a field of an Automatic model fixes that choice, and leaves the others open."""
    fixed = {CHOICE_OF.get(field) for field in fields}
    return replace(model, automatic=tuple(c for c in model.automatic if c not in fixed))


def _leaving_open(model: Model, *fields: str) -> Model:
    """The reverse of `_fixing`. A model that is set by hand stays so."""
    open_ = {*model.automatic, *(CHOICE_OF[field] for field in fields if model.automatic)}
    return replace(model, automatic=tuple(c for c in EVERY_CHOICE if c in open_))


def _with_checked(scene: Scene, model: Model, likelihood: Likelihood) -> Scene:
    likelihood.modelled(scene.measurements.data())  # This refuses a y that it cannot take.
    return _with_initialised(scene, observed_by(model, likelihood))


def _with_initialised(scene: Scene, model: Model) -> Scene:
    """Set the model, starting its new hyperparameters at sizes that suit the data."""
    kept = {id(value) for value in scene.model.hyperparameters}
    filled = suited(model, scene.measurements)
    if len(filled.hyperparameters) == len(model.hyperparameters):
        pairs = zip(model.hyperparameters, filled.hyperparameters, strict=True)
        filled = filled.with_hyperparameters(old if id(old) in kept else new for old, new in pairs)
    return scene.with_response(model=filled)


def with_family(scene: Scene, t: int, f: int, family: Family) -> Scene:
    """Change factor `f` of term `t`, keeping the hyperparameters that both families have."""
    term = scene.model.kernel.terms[t]
    old = term.factors[f]
    factor = _factor(scene, family, old.chosen_inputs)
    if factor.chosen_inputs == old.chosen_inputs:
        kept = (old.hyperparameters_of(p) or [Hyperparameter(p)] for p in family.parameters)
        factor = replace(factor, hyperparameters=tuple(value for own in kept for value in own))
    return _with_factors(scene, t, (*term.factors[:f], factor, *term.factors[f + 1 :]))


def add_term(scene: Scene, family: Family) -> Scene:
    return with_kernel(scene, Kernel((*scene.model.kernel.terms, Term((_factor(scene, family),)))))


def multiply_term(scene: Scene, t: int, family: Family) -> Scene:
    return _with_factors(scene, t, (*scene.model.kernel.terms[t].factors, _factor(scene, family)))


def remove_factor(scene: Scene, t: int, f: int) -> Scene:
    factors = scene.model.kernel.terms[t].factors
    return _with_factors(scene, t, factors[:f] + factors[f + 1 :])


def _rescaled(scene: Scene, model: Model) -> Scene:
    """Set the model. If its log inputs change, the axes follow them."""
    if model.log_inputs != scene.model.log_inputs:
        data = scene.measurements.data()
        model.modelled(data)  # This refuses an input that is below 0.
        scene = replace(scene, display=replace(scene.display, log_x=None))
    return _with_initialised(scene, model)


def _factor(scene: Scene, family: Family, inputs: Inputs | None = None) -> Factor:
    """A family that has no meaning for categories is limited to the other inputs.

    Beside a field, a radial family is one too, so that it also takes real distances.
    """
    levels, where = scene.measurements.levels, scene.measurements.coordinates
    if where and inputs is None and isinstance(family, Radial) and _has_field(scene):
        return field_over(where, family.name)
    if levels and family.needs_numbers:
        inputs = tuple(j for j in inputs or range(len(levels)) if not levels[j]) or None
    return replace(Factor.of(family), chosen_inputs=inputs)


def _has_field(scene: Scene) -> bool:
    return any(factor.family.kind == "field" for factor in scene.model.kernel.factors)


def _with_factors(scene: Scene, t: int, factors: tuple[Factor, ...]) -> Scene:
    terms = list(scene.model.kernel.terms)
    # Each linear factor divides the amplitude's unit by the unit of x, so the amplitude is reset
    # when the number of linear factors changes.
    before, after = (sum(f.family.growth for f in group) for group in (terms[t].factors, factors))
    term = Term(factors, terms[t].amplitude) if before == after else Term(factors)
    terms[t : t + 1] = [term] if factors else []
    return with_kernel(scene, Kernel(tuple(terms)))
