"""A model: everything that is said about the function and the noise before the data are seen."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np

from gpdesk.arrays import Array, Levels, Mask
from gpdesk.errors import InputError
from gpdesk.gp import design
from gpdesk.gp.data import Data
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.kernel import Hyperparameter, Kernel, Status
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.sampling import thinned

Mean = Literal["zero", "constant", "linear"]
Training = Literal["averaged", "ml", "series"]
Direction = Literal["rising", "falling"]
SolverChoice = Literal["auto", "dense"]
# What an Automatic model may choose from the data. "noise" is whether it is heteroscedastic.
Choice = Literal["kernel", "mean", "transform", "noise", "robust", "log_inputs", "outcome"]
EVERY_CHOICE: tuple[Choice, ...] = get_args(Choice)
PLAIN_KERNEL = "matern52"
CHOICES: dict[str, tuple[str, ...]] = {
    "mean": get_args(Mean),
    "training": get_args(Training),
    "solver": get_args(SolverChoice),
}


@dataclass(frozen=True)
class Model:
    kernel: Kernel
    likelihood: Likelihood = Likelihood()  # noqa: RUF009 - a frozen value
    mean: Mean = "constant"
    training: Training = "averaged"
    solver: SolverChoice = "auto"
    log_inputs: tuple[int, ...] = ()  # counted from 0; their lengths and periods are in decades
    automatic: tuple[Choice, ...] = ()  # the choices that are left to the data
    thorough: bool = False  # whether the automatic search runs longer and tries more structures
    copies_once: bool = False  # whether rows that are exact copies count as one
    # The other models of the mixture that this one leads. Its own weight is 1 minus the sum of
    # theirs.
    others: tuple["Component", ...] = ()
    # Heavy-tailed noise is a mixture of two Gaussians with weights 3/4 and 1/4. These are their
    # variances, as multiples of the noise variance.
    tails: tuple[float, ...] = ()
    direction: Direction | None = None  # set if the curve may only rise, or only fall
    # For each input, the x below which its log is continued as a line: see `_log`.
    log_floors: tuple[float, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (choice := getattr(self, name)) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {choice!r}.")
        if self.direction not in (None, *get_args(Direction)):
            raise InputError(f'direction must be "rising" or "falling", not {self.direction!r}.')
        weights = [other.weight for other in self.others]
        if sum(weights) >= 1 or min(weights, default=1) <= 0:
            raise ValueError("The weights of a mixture must be shares of 1.")
        if self.tails and not (len(self.tails) == 2 and 0 < self.tails[0] < self.tails[1] < 1e3):
            raise ValueError("Heavy tails need two factors.")

    @property
    def components(self) -> tuple["Component", ...]:
        """The models of the mixture, the leader first."""
        weight = 1 - sum(other.weight for other in self.others)
        return Component(weight, replace(self, others=())), *self.others

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The `automatic` choices that its outcome leaves to a search."""
        barred = ("transform", "noise", "robust") if self.likelihood.counted else ()
        return tuple(choice for choice in self.automatic if choice not in barred)

    @property
    def plain(self) -> "Model":
        """A copy with the simplest setting for each automatic choice."""
        likelihood, open_ = self.likelihood, self.automatic
        if "outcome" in open_:
            likelihood = replace(likelihood, outcome="number", low=None, high=None)
        likelihood = replace(
            likelihood.with_noise(None) if "noise" in open_ else likelihood,
            transform=None if "transform" in open_ else likelihood.transform,
            robust=likelihood.robust and "robust" not in open_,
        )
        return replace(
            self,
            kernel=formula.parse(PLAIN_KERNEL) if "kernel" in open_ else self.kernel,
            likelihood=likelihood,
            training="averaged"
            if "kernel" in open_ and self.training == "series"
            else self.training,
            mean="constant" if "mean" in open_ else self.mean,
            log_inputs=() if "log_inputs" in open_ else self.log_inputs,
            others=(),
            tails=(),
        )

    def plain_for(self, data: Data) -> "Model":
        """`plain`, with the terms that groups call for, and logs of doses, if those are open."""
        plain = self.plain
        if "kernel" in self.automatic and data.group_input is not None:
            plain = replace(plain, kernel=design.for_groups(data.group_input))
        if "kernel" in self.automatic and data.coordinates:
            plain = replace(plain, kernel=design.for_map(data.coordinates, data))
        if "log_inputs" in self.automatic:
            plain = replace(plain, log_inputs=design.dilutions(data))
        return plain

    @property
    def by_hand(self) -> "Model":
        """The leading model alone, with nothing left to choose."""
        return replace(self, automatic=(), thorough=False, others=(), tails=())

    @property
    def hyperparameters(self) -> tuple[Hyperparameter, ...]:
        """The kernel's, then the likelihood's."""
        return (*self.kernel.hyperparameters, self.noise)

    @property
    def noise(self) -> Hyperparameter:
        return self.likelihood.noise

    @property
    def numbers(self) -> tuple[float, ...]:
        return tuple(value.number for value in self.hyperparameters)

    @property
    def names(self) -> list[str]:
        """The public name of each value. Values for several inputs share one."""
        pairs = zip(self.kernel.owners, self.kernel.hyperparameters, strict=True)
        return [*(f"{owner}.{value.parameter.name}" for owner, value in pairs), "noise"]

    def bound(self, dimensions: int, levels: Levels = ()) -> "Model":
        return replace(self, kernel=self.kernel.bound(dimensions, levels))

    def bound_to(self, data: Data) -> "Model":
        floors = tuple(_log_floor(x, bool(self.automatic)) for x in data.x.T) if self._logs else ()
        model = replace(self, kernel=design.with_subjects(self.kernel, data), log_floors=floors)
        likelihood = self.likelihood.suited(several_trials=data.trials is not None)
        model = replace(model, likelihood=likelihood)
        return model.bound(data.dimensions, data.levels)

    @property
    def _logs(self) -> bool:
        return bool(self.log_inputs) or "log_inputs" in self.automatic

    def counted(self, data: Data) -> Data:
        """The rows that count as measurements. Automatic may put them in bins."""
        data = data.without_copies if self.copies_once else data
        return data.binned if "kernel" in self.automatic and not self.noise.held else data

    def modelled(self, data: Data) -> Data:
        """The data on the scales on which they are modelled."""
        if self.direction and np.count_nonzero(~data.categorical) != 1:
            raise InputError(
                f"A curve that is only {self.direction} needs exactly one input of numbers or "
                "dates. Any others must be categories."
            )
        for j in self.log_inputs:
            if not 0 <= j < data.dimensions or data.categorical[j]:
                raise InputError(f"There is no input {j + 1} of numbers to put on a log scale.")
            if len(data) and (data.x[:, j].min() < 0 or data.x[:, j].max() == 0):
                row = data.row_number(int(data.x[:, j].argmin()))
                raise InputError(
                    f"Input {j + 1} is on a log scale, but is not above 0 in row {row}."
                )
        if self.log_inputs:
            data = replace(
                data, x=(self if self.log_floors else self.bound_to(data)).placed(data.x)
            )
        return self.likelihood.modelled(data)

    def reaches(self, x: Array) -> Mask:
        """Which rows of x (m, d) can be modelled. A log input without a floor must be above 0."""
        strict = [j for j in self.log_inputs if not self._floor(j)]
        return np.asarray((x[:, strict] > 0).all(axis=1))

    def admits(self, data: Data) -> Mask:
        admitted = self.likelihood.admits(data.y, shares=data.trials is not None)
        return np.asarray(self.reaches(data.x) & admitted)

    def placed(self, x: Array) -> Array:
        """Inputs (m, d) as they are modelled."""
        placed = x.copy() if self.log_inputs else x
        for j in self.log_inputs:
            placed[:, j] = _log(x[:, j], self._floor(j))
        return placed

    def unplaced(self, placed: Array) -> Array:
        """The inverse of `placed`."""
        x = placed.copy()
        for j in self.log_inputs:
            x[:, j] = 10 ** np.minimum(placed[:, j], 100)
            if floor := self._floor(j):
                line = floor * (1 + np.log(10) * (placed[:, j] - np.log10(floor)))
                x[:, j] = np.where(x[:, j] < floor, np.maximum(line, 0), x[:, j])
        return x

    def placing_rate(self, x: Array, j: int) -> Array:
        """The derivative of `placed` along input j."""
        if j not in self.log_inputs:
            return np.ones(len(x))
        floor, below = self._floor(j), np.maximum(-x[:, j], 0)
        return np.asarray(1 / np.log(10) / (np.maximum(x[:, j], floor or 1e-100) + below))

    def _floor(self, j: int) -> float:
        return self.log_floors[j] if self.log_floors else 0.0

    def with_hyperparameters(self, values: Iterable[Hyperparameter]) -> "Model":
        rest = iter(values)
        kernel = self.kernel.with_hyperparameters(rest)
        return replace(self, kernel=kernel, likelihood=replace(self.likelihood, noise=next(rest)))

    def with_likelihood(self, **changes: Any) -> "Model":
        return replace(self, likelihood=replace(self.likelihood, **changes))

    def with_noise(self, number: float) -> "Model":
        return self.with_likelihood(noise=self.noise.at(number))

    def with_log_inputs(self, log_inputs: tuple[int, ...]) -> "Model":
        """The lengths and periods of an input that changes its scale start afresh."""
        moved = set(log_inputs) ^ set(self.log_inputs)
        values = (
            Hyperparameter(v.parameter, input=v.input) if v.input in moved else v
            for v in self.hyperparameters
        )
        return replace(self.with_hyperparameters(values), log_inputs=tuple(sorted(log_inputs)))

    def at(self, numbers: Iterable[float], status: Status | None = None) -> "Model":
        return self.with_hyperparameters(
            v.at(n, status) for v, n in zip(self.hyperparameters, numbers, strict=True)
        )

    def guessed(self) -> "Model":
        """A copy in which each learned number is a starting guess for further training."""
        return self.with_hyperparameters(
            h if h.held else h.at(h.number, "guess") for h in self.hyperparameters
        )

    def held(self) -> "Model":
        """The leading model with nothing left to learn: Manual mode."""
        return self.by_hand.at(self.numbers, "held")


@dataclass(frozen=True)
class Component:
    """One model of a mixture."""

    weight: float
    model: Model


def _log(x: Array, floor: float) -> Array:
    """log10, continued by its tangent from the floor down to 0, and by its mirror image below.

    Without a floor, 0 and below map to -100.
    """
    logs = np.log10(np.maximum(x, floor or 1e-100))
    if not floor:
        return np.asarray(logs)
    tangent, mirrored = np.clip(x / floor, 0, 1) - 1, np.log1p(np.maximum(-x, 0) / floor)
    return np.asarray(logs + (tangent - mirrored) / np.log(10))


def _log_floor(x: Array, always: bool) -> float:
    """The floor that puts blanks (x = 0) one step of a dilution series below the lowest dose.

    Data without blanks get a floor only if `always`: an Automatic model may take the log unasked,
    and must still predict at 0.
    """
    if not len(x) or x.min() < 0 or x.max() == 0:
        return 0.0
    if x.min() > 0:
        return always * float(x.min())
    doses = np.unique(thinned(x[x > 0], 100_000))
    # Where x is continuous, its few smallest values say nothing about its scale.
    lowest, *higher = doses[len(doses) // 20 :][:2].tolist()
    return float(lowest * min(1, np.e * lowest / min(higher, default=lowest)))
