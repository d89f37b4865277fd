"""One part of a fit in plain words. Sizes are measured on the fitted part, over the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array, Mask
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.kernel import Factor, finest_detail
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.likelihoods.transforms import CHANCE
from gpdesk.gp.model import Model
from gpdesk.text import figure, in_words

Write = Callable[[float], str]

_TRANSITION = 4  # A gate goes from 12% to 88% within this many widths.
_SUDDEN = 0.02  # A change that takes less than this share of the span is said to be at one place.
_STEADY = 3.0  # A drift whose length exceeds this many spans is called slow.
_WINDOW = 4  # A cycle is averaged over this many periods to find its slowly moving level.
_MANY_FOLD = 10  # A rise by more than this factor is hard to read as a percentage.


@dataclass(frozen=True, eq=False)
class Description:
    """What is needed to put one part into words."""

    model: Model
    summary: TermSummary | None  # None for the mean
    straight: bool  # whether it holds a linear mean
    x: Array  # (probes, d), sorted, as modelled
    curve: Array  # the part's mean at x
    level: float  # the mean of y, as modelled
    bent: bool = False  # whether it is a trend together with a "wander" term
    of_groups: int | None = None  # the category, if it is how its groups depart from the rest

    def title(self, names: Sequence[str]) -> str:
        if self.of_groups is not None:
            return f"how each {names[self.of_groups] if names else 'group'} differs"
        if self.summary is None:
            return "trend" if self.straight else "level"
        title = self.summary.title(names)
        if self.summary.kind == "offset":
            return title.replace("offset along", "offset for each value of")
        return title

    def sentence(self, length: Write, position: Write, unit: str, names: Sequence[str]) -> str:
        summary = self.summary
        if not len(self.curve):
            title = self.title(names)
            return f"{title[0].upper()}{title[1:]}."
        if self.model.log_inputs == (0,) and self.x.shape[1] == 1:
            along = f" in {names[0]}" if names else ""
            length, position = (lambda d: as_factor(d) + along), _unplaced(position, self.model)
        if summary is None and not self.straight:
            level = self.model.likelihood.scale.inverse(self.curve[:1])[0]
            return f"A constant level of {_with_unit(figure(level, 4), unit)}."
        if self.of_groups is not None:
            size = self._amount(self.curve.std(), unit)
            return f"The groups depart from the shared curve by about {size}."
        if summary and all(f.family.kind == "offset" for f in summary.term.factors):
            return self._offsets(unit, names)
        if self.x.shape[1] > 1 or self.model.kernel.levels:
            recipe = summary.title(names) if summary else "linear trend"
            article = "An" if recipe[0] in "aeiou" else "A"
            return f"{article} {recipe}, about {self._amount(self.curve.std(), unit)} in size."
        if summary is None or summary.kind == "line":
            text = self._trend(position, unit)
        elif summary.kind == "gate":
            return self._step(summary.of("gate"), length, position, unit)
        elif summary.kind == "cycle":
            text = self._cycle(summary, length, unit)
        elif summary.kind == "warp":
            size = self._amount(np.ptp(self._active), unit)
            text = f"A sharp change of about {size} near {self._sharp_places(position)}"
        else:
            size = self._amount(self._active.std(), unit)
            text = f"{summary.noun.capitalize()}, about {size} in size"
            if summary.kind == "wander":
                fastest = min(summary.of("wander"), key=finest_detail)
                text += f", that changes {fastest.family.pace(fastest.numbers, length)}"
        if summary and summary.kind != "warp" and summary.of("warp"):
            text += f", with a sharp place near {self._sharp_places(position)}"
        for gate in self._gates:
            side = "from" if gate.family.direction > 0 else "until"
            text += f", {side} {position(gate.number('position'))}"
        return text + "."

    def _offsets(self, unit: str, names: Sequence[str]) -> str:
        """The gap between two instruments is a number that people quote, so it has more digits."""
        gap = self._amount(np.ptp(self.curve), unit, digits=4)
        return f"An {self.title(names)}: the highest is about {gap} above the lowest."

    def _sharp_places(self, position: Write) -> str:
        warps = self.summary.of("warp") if self.summary else []
        return in_words([position(at) for at in sorted(w.number("position") for w in warps)])

    def _trend(self, position: Write, unit: str) -> str:
        curve = self._active
        rise = float(curve[-1] - curve[0])
        if self.summary and len(self.summary.of("line")) > 1:
            return f"A curved trend that spans about {self._amount(np.ptp(curve), unit)}"
        opening = "An overall" if self.bent else "A steady"
        text = f"{opening} {'rise' if rise >= 0 else 'fall'} of about {self._amount(rise, unit)}"
        if self._gates:
            return text
        return f"{text} between {position(self.x[0, 0])} and {position(self.x[-1, 0])}"

    def _step(self, gates: list[Factor], length: Write, position: Write, unit: str) -> str:
        places = sorted(gate.number("position") for gate in gates)
        if len(gates) > 1:
            up = self._active.mean() >= self.curve.mean()
            size = self._amount(np.ptp(self.curve) * (1 if up else -1), unit)
            start, end = position(places[0]), position(places[-1])
            return f"A shift {'up' if up else 'down'} of about {size} between {start} and {end}."
        rise, takes = self.curve[-1] - self.curve[0], _TRANSITION * gates[0].number("length")
        text = f"A step {'up' if rise >= 0 else 'down'} of about {self._amount(rise, unit)}"
        slow = takes > max(_SUDDEN, 2 / len(self.x)) * np.ptp(self.x)
        return f"{text} at {position(places[0])}{f', spread over {length(takes)}' * bool(slow)}."

    def _cycle(self, summary: TermSummary, length: Write, unit: str) -> str:
        period = summary.of("cycle")[0].number("period")
        x, cycle = self.x[self._open, 0], self._active
        if summary.of("wander"):  # A periodic kernel has a constant in it, which then wanders.
            near = np.exp(-(((x[:, None] - x) / max(_WINDOW * period, np.ptp(x) / 10)) ** 2))
            cycle = cycle - near @ cycle / near.sum(axis=1)
        text = f"A cycle of {length(period)}, {swing(self._amount(np.ptp(cycle), unit))}"
        if summary.of("line") and len(cycle) > 1:
            early, late = (half.std() for half in np.array_split(cycle, 2))
            text += ", and growing" if late > early else ", and shrinking"
        if summary.of("wander"):
            drift = min(summary.of("wander"), key=finest_detail)
            slight = _STEADY * np.ptp(self.x) < finest_detail(drift) < np.inf
            pace = "only slowly" if slight else drift.family.pace(drift.numbers, length)
            text += f". Its shape changes {pace}"
        return text

    @property
    def _gates(self) -> list[Factor]:
        return self.summary.of("gate") if self.summary else []

    @property
    def _open(self) -> Mask:
        """A mask of the `x` at which the term's gates are on, or of all `x` if there are none."""
        inside = np.ones(len(self.x), bool)
        for gate in self._gates:
            inside &= (self.x[:, 0] < gate.number("position")) == (gate.family.direction < 0)
        return inside if inside.any() else ~inside

    @property
    def _active(self) -> Array:
        return self.curve[self._open]

    def _amount(self, change: float, unit: str, digits: int = 2) -> str:
        return amount(change, unit, self.model, self.level, digits)


def amount(change: float, unit: str, model: Model, level: float, digits: int = 2) -> str:
    """The size of a change, without its sign.

    Under the log it is a percentage or a factor. Under the square root it is what it comes to at
    the modelled `level`, in the units of y.
    """
    link = model.likelihood.link
    if link == "probit":
        change, unit = in_points(np.array(change), level).item(), "percentage points"
    if link == "sqrt":
        change *= 2 * level
    if link == "log" and change > np.log(_MANY_FOLD):
        return f"{figure(np.exp(min(change, 100)), digits)}-fold"
    if link == "log":
        return f"{figure(100 * abs(np.expm1(min(change, 100))), digits)}%"
    unit = "in log odds" if link == "logit" else unit
    return _with_unit(figure(abs(change), digits), unit)


def swing(size: str) -> str:
    """Words for a cycle's range. Under the log, the size is a percentage of the trough."""
    return f"with peaks up to {size} above its troughs"


def in_points(changes: Array, level: float) -> Array:
    """Changes of a probit as percentage points of the chance, when centred on this `level`."""
    return 100 * (CHANCE.inverse(level + changes / 2) - CHANCE.inverse(level - changes / 2))


def level_of(fit: Fit) -> float:
    """The mean of y, as modelled. What is counted is pooled first, as one row says too little."""
    data, count = fit.data, max(len(fit.data), 1)
    if not fit.model.likelihood.counted:
        return float(fit.modelled.y.sum() / count)
    return fit.transform.forward(np.array((data.y.sum() + 0.5) / (count + 1))).item()


def _with_unit(number: str, unit: str) -> str:
    return f"{number} {unit}".strip()


def as_factor(decades: float) -> str:
    """A distance along an input that is on a log scale."""
    factor = 10 ** min(decades, 99)
    return f"a factor of {figure(factor, 3 if factor > 1.1 else 5)}"


def _unplaced(write: Write, model: Model) -> Write:
    """Wrap `write` to take modelled positions. A blank (x = 0) is written as exactly 0."""

    def written(position: float) -> str:
        blank = position <= model.placed(np.zeros((1, 1))).item()
        return write(0.0 if blank else model.unplaced(np.array([[position]])).item())

    return written
