"""One piece of a time series in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from gpdesk.analysis.description.quantity import Quantity
from gpdesk.analysis.parts.sentences import Write, amount, swing
from gpdesk.analysis.parts.structure import SURE, Piece, Sweep, TermGroup
from gpdesk.gp.model import Model
from gpdesk.text import figure, in_words

_TURN = 0.2  # A curve turns if it goes back by this share of its range.
_STRAIGHT = 0.7  # A trend is a rise or a fall if a line has this share of its spread.


@dataclass(frozen=True, eq=False)
class PieceDescription:
    model: Model
    piece: Piece
    inputs: Sequence[Quantity]
    level: float  # the mean of y, as modelled
    effects: dict[int, Sweep] = field(default_factory=dict)  # of its drivers, if it has any

    @property
    def title(self) -> str:
        return title(self.piece.group, self.inputs)

    def sentence(self, _length: Write, _position: Write, unit: str, _names: Sequence[str]) -> str:
        role, trace = self.piece.group.role, self.piece.over_time
        if not len(trace.x):
            text = self.title
        elif role == "trend":
            text = self._trend(unit)
        elif role == "steps":
            text = in_words([words for _, words in self.steps(unit)] or ["no clear step"])
        elif self.effects:
            return " ".join(self._drivers(unit))
        else:
            if role == "cycle":
                text = f"the {self.title}, {swing(self.amount(np.ptp(trace.mean), unit))}"
            else:
                text = f"{self.title}, about {self.amount(trace.mean.std(), unit)} in size"
            text += "" if trace.is_clear else ", which may be chance"
        return f"{text[0].upper()}{text[1:]}."

    def _trend(self, unit: str) -> str:
        trace, time = self.piece.over_time, self.inputs[self.piece.group.inputs[0]]
        if not trace.is_clear:
            level = self.model.likelihood.scale.inverse(trace.mean.mean(keepdims=True))[0]
            return f"a level of about {figure(level)} {unit}".strip() + ", with no clear trend"
        if trace.line.std() < _STRAIGHT * trace.mean.std():
            return f"a level that drifts over about {self.amount(np.ptp(trace.mean), unit)}"
        rise = trace.mean[-1] - trace.mean[0]
        first, last = (time.place(trace.x[[end]], 8 * np.ptp(trace.x)) for end in (0, -1))
        size = f"{'rise' if rise > 0 else 'fall'} of about {self.amount(rise, unit)}"
        steps = ", apart from the steps" * any(term.is_step for term in self.model.kernel.terms)
        return f"an overall {size} between {first} and {last}{steps}"

    def steps(self, unit: str) -> Iterator[tuple[float, str]]:
        """The size of each step that is beyond doubt, and its words."""
        trace, terms = self.piece.over_time, self.model.kernel.terms
        time = self.inputs[self.piece.group.inputs[0]]
        gates = (f for t in self.piece.group.terms for f in terms[t].factors if f.family.direction)
        places = np.sort([gate.number("position") for gate in gates])
        middles = np.r_[trace.x[0], (places[1:] + places[:-1]) / 2, trace.x[-1]]
        for at, rise in zip(places, np.diff(np.interp(middles, trace.x, trace.mean)), strict=True):
            if abs(rise) > SURE * trace.typical_sd and trace.x[0] < at < trace.x[-1]:
                when = time.place(np.array([at]), np.ptp(trace.x))
                way = "up" if rise > 0 else "down"
                yield abs(rise), f"a step {way} of about {self.amount(rise, unit)} near {when}"

    def _drivers(self, unit: str) -> Iterator[str]:
        for j, sweep in self.effects.items():
            if does := response(sweep, self.inputs[j]):
                yield f"The curve {does} (about {self.amount(np.ptp(sweep.mean), unit)} in all)."
            else:
                yield f"{self.inputs[j].name} has no clear effect on the level."

    def amount(self, change: float, unit: str) -> str:
        return amount(change, unit, self.model, self.level)


def title(group: TermGroup, inputs: Sequence[Quantity]) -> str:
    if group.role == "cycle":
        return inputs[group.inputs[0]].cycle(np.array([group.period])).partition(" ")[2]
    if group.role == "drivers":
        return f"effect of {in_words([inputs[j].name for j in group.inputs])}"
    if group.role == "steps":
        return "steps" if group.terms[1:] else "step"
    return "trend" if group.role == "trend" else "short-lived changes"


def response(sweep: Sweep, driver: Quantity) -> str:
    """What y does along a driver, such as "rises with Temperature". Empty if that is in doubt."""
    mean, name = sweep.mean, driver.name
    low, high = int(mean.argmin()), int(mean.argmax())

    def exceeds(a: int, b: int) -> bool:
        margin = SURE * np.hypot(sweep.sd[a], sweep.sd[b])
        return bool(mean[a] - mean[b] > max(margin, _TURN * np.ptp(mean)))

    if not exceeds(high, low):
        return ""
    if driver.labels or len(mean) == 2:
        value = driver.label(int(sweep.x[high])) if driver.labels else figure(sweep.x[high])
        return f"is {'higher' if len(mean) == 2 else 'highest'} when {name} is {value}"
    dips, peaks = exceeds(0, low) and exceeds(-1, low), exceeds(high, 0) and exceeds(high, -1)
    if dips and peaks:
        return f"goes up and down with {name}"
    if dips or peaks:
        at = driver.place(sweep.x[[low if dips else high]], 150 * (sweep.x[1] - sweep.x[0]))
        return f"is {'lowest' if dips else 'highest'} when {name} is near {at}"
    return f"rises with {name}" if high > low else f"falls as {name} rises"
