"""Builds a model from a user's options. The Python API, the command and the window all use it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any, Literal

from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_count
from gpdesk.gp.kernels import formula
from gpdesk.gp.likelihoods.outcomes import OutcomeName
from gpdesk.gp.likelihoods.transforms import TransformName
from gpdesk.gp.model import (
    CHOICES,
    EVERY_CHOICE,
    PLAIN_KERNEL,
    Component,
    Direction,
    Mean,
    Model,
    SolverChoice,
    Training,
)


@dataclass(frozen=True)
class ModelOptions:
    """The options as `gpdesk.fit` documents them. None means that an option was left out."""

    kernel: str | None = None
    noise: float | str | None = None
    mean: Mean | None = None
    training: Training | None = None
    transform: TransformName | Literal["none"] | None = None
    robust: bool | None = None
    solver: SolverChoice | None = None
    log_inputs: Sequence[int] | None = None  # counted from 1
    thorough: bool | None = None
    copies_once: bool | None = None
    direction: Direction | None = None
    outcome: OutcomeName | None = None
    limits: Sequence[float | None] | None = None

    @classmethod
    def of(cls, model: Model) -> "ModelOptions":
        """The options that build this model."""
        likelihood, automatic = model.likelihood, bool(model.automatic)
        options = cls(
            kernel=formula.write(model.kernel),
            noise=likelihood.noise_argument,
            transform=likelihood.transform or ("none" if automatic else None),
            robust=likelihood.robust,
            log_inputs=[j + 1 for j in model.log_inputs] or ([] if automatic else None),
            thorough=(automatic and model.thorough) or None,
            copies_once=(not automatic and model.copies_once) or None,
            direction=model.direction,
            outcome=likelihood.outcome if likelihood.counted or automatic else None,
            limits=[likelihood.low, likelihood.high] if likelihood.is_limited else None,
            **{name: getattr(model, name) for name in CHOICES},
        )
        if automatic and options.noise is None:
            options = replace(options, noise="constant")
        left_out = *model.automatic, *["limits"] * ("outcome" in model.automatic)
        return replace(options, **dict.fromkeys(left_out))

    @property
    def given(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def model(self, base: Model | None = None) -> Model:
        """Options that were left out keep their values in `base`, or are chosen from the data.

        Naming a kernel turns off every automatic choice. "auto" turns on each one that is not
        given.
        """
        model = base or Model(formula.parse(PLAIN_KERNEL), automatic=EVERY_CHOICE)
        auto = isinstance(self.kernel, str) and self.kernel.strip().lower() == "auto"
        if auto or self.kernel is None:
            choices = EVERY_CHOICE if auto else model.automatic
            given = {*self.given, *["outcome"] * (self.limits is not None)} - {"kernel"}
            still_open = tuple(choice for choice in choices if choice not in given)
            thorough = model.thorough if self.thorough is None else bool(self.thorough)
            model = replace(model, automatic=still_open, thorough=thorough).plain
        else:
            model = model.by_hand
        if self.thorough and not model.automatic:
            raise InputError('thorough looks harder for a model, so it needs the kernel "auto".')
        if self.copies_once is not None:
            if model.automatic:
                raise InputError(
                    "copies_once needs a named kernel. The Automatic model finds copies by itself."
                )
            model = replace(model, copies_once=bool(self.copies_once))
        if self.log_inputs is not None:  # This resets lengths, so it comes before the kernel.
            inputs = {as_count(j, "An input's number") - 1 for j in self.log_inputs}
            model = model.with_log_inputs(tuple(inputs))
        if self.kernel is not None and not auto:
            model = replace(model, kernel=formula.parse(self.kernel))
        if self.outcome is not None or self.limits is not None:
            low, high = _limits(self.limits)
            outcome = self.outcome or "number"
            model = replace(model, likelihood=model.likelihood.with_outcome(outcome, low, high))
        if self.noise is not None:
            model = replace(model, likelihood=model.likelihood.with_noise(self.noise))
        if self.transform is not None:
            transform = None if self.transform == "none" else self.transform
            model = model.with_likelihood(transform=transform)
        if self.robust is not None:
            model = model.with_likelihood(robust=bool(self.robust))
        settings = (name for name in (*CHOICES, "direction") if name in self.given)
        return replace(model, **{name: getattr(self, name) for name in settings})


def _limits(limits: Any) -> list[float | None]:
    try:
        low, high = (
            None if end is None else float(end)
            for end in ((None, None) if limits is None else limits)
        )
    except (TypeError, ValueError):
        raise InputError(
            f"limits must be (low, high), each a number or None, not {limits!r}."
        ) from None
    return [None if end is None or math.isinf(end) else end for end in (low, high)]


def written(model: Model) -> list[dict[str, Any]]:
    """Each model of a fitted mixture, as its weight and options. Learned numbers have a ~."""
    entries = [
        {"weight": each.weight, **ModelOptions.of(each.model.by_hand.guessed()).given}
        for each in model.components
    ]
    if model.tails:  # They belong to the whole mixture, and are kept with its leader.
        entries[0]["tails"] = [float(factor) for factor in model.tails]
    return entries


def mixture_of(entries: Sequence[Mapping[str, Any]]) -> Model:
    """The inverse of `written`. The result is Automatic, so a log input is defined down to 0."""
    if not (isinstance(entries, Sequence) and entries):
        raise InputError("mixture must be a list with a dictionary for each model.")
    leader, *others = components = [_component(entry) for entry in entries]
    if len({each.model.copies_once for each in components}) > 1:
        raise InputError("The models of a mixture must agree on copies_once.")
    total = sum(each.weight for each in components)
    shares = tuple(Component(each.weight / total, each.model) for each in others)
    try:
        return replace(leader.model, others=shares)
    except ValueError:
        raise InputError("The weights of the mixture are too far apart.") from None


def _component(entry: Mapping[str, Any]) -> Component:
    if not isinstance(entry, Mapping):
        raise InputError("mixture must be a list with a dictionary for each model.")
    options = dict(entry)
    weight, tails = options.pop("weight", 1.0), options.pop("tails", ())
    if not (isinstance(weight, Real) and 0 < float(weight) < float("inf")):
        raise InputError(f"A model's weight must be a number above 0, not {weight!r}.")
    if unknown := options.keys() - {field.name for field in fields(ModelOptions)}:
        raise InputError(f"A model of a mixture has no option {unknown.pop()!r}.")
    model = ModelOptions(**options).model()
    if any(h.status == "free" for h in model.hyperparameters):
        raise InputError("Each model of a mixture needs its noise and every value of its kernel.")
    try:
        model = replace(model, automatic=EVERY_CHOICE, tails=tuple(map(float, tails)))
    except (TypeError, ValueError):
        raise InputError("tails must be two factors between 0 and 1,000, in order.") from None
    return Component(float(weight), model)
