"""The sentences on the curve: its shape, its cycles, steps and levels, and its scales."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Self

import numpy as np

from gpdesk.analysis.checks.skill import ROWS_TO_GAIN, information
from gpdesk.analysis.description.account import MOST_NAMES, WIDEST, Account, shortened
from gpdesk.analysis.effects.detection import FAINT, STANDARD_ERRORS, detect
from gpdesk.analysis.parts.structure import group_terms
from gpdesk.arrays import Array
from gpdesk.gp.coordinates import western_edge
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.family import Kind
from gpdesk.gp.kernels.kernel import Factor, finest_detail
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import deviations
from gpdesk.gp.sampling import thinned
from gpdesk.text import in_words, quoted

_Z = deviations(0.95)
_FEW_ROWS = 8  # With fewer rows, the Automatic model does not search.
_CLEAR_PATTERN = 2.0  # in log marginal likelihood, over that of scatter about one level
# Models agree on a period within this share of it, and on a position within this share of the
# range.
_SAME_PLACE = 0.1
_FOLLOWED = 0.5  # A curve with this share of y's spread looks like a pattern in the plot.
_SITES = 200  # at which a curve's size is measured
_THIRD_PERSON = {"depend": "depends", "follow": "follows", "have": "has", "vary": "varies"}
_GRAINED = 1.5  # the least ratio of a field's lengths that is worth mentioning
_COMPASS = "south to north", "south-west to north-east", "west to east", "north-west to south-east"
_SCALES = {
    "log": "changes by percentages rather than by fixed amounts",
    "sqrt": "varies more where it is larger",
    "logit": "stays between 0 and 1",
}


class ShapeAccount(Account):
    @property
    def searched(self) -> bool:
        """Whether the data chose the model. If not, it is described as an assumption."""
        return "kernel" in self.fit.model.automatic and len(self.fit.data) >= _FEW_ROWS

    @property
    def grouped(self) -> bool:
        """Whether the model lets each group have a shape of its own."""
        return bool(group_terms(self.fit))

    @cached_property
    def acting(self) -> list[int]:
        """The inputs that may be named. After a search, those that move the curve."""
        sole = len(self.inputs) == 1 and self.fit.data.subjects is None
        if sole or not (self.searched and np.ptp(self.fit.data.y)):
            return list(range(len(self.inputs)))
        found = detect(self.fit, self.fit.left_out())
        return np.flatnonzero(found.effect >= found.least).tolist()

    @cached_property
    def patternless(self) -> bool:
        varies = self.searched and np.ptp(self.fit.data.y)
        return bool(varies and not (self.acting and shows_pattern(self.fit)))

    def shape(self) -> str:
        fit, y, searched = self.fit, self.y.name, self.searched
        chosen = "kernel" in fit.model.automatic
        if (sides := fit.data.censored) is not None and abs(sides.sum()) == len(sides) > 0:
            return f"{y} was never measured exactly, so the curve and its band are only a guess."
        if chosen and len(fit.data) > 1 and not np.ptp(fit.data.y):
            return f"{y} is the same in every row."
        if self.patternless:
            return self.no_pattern()
        features = shortened([*dict.fromkeys([*self.cycles(), *self.places(), *self.offsets()])])
        several = (len(self.inputs) > 1 and not self.grouped) or not self.numeric
        verb, what = ("depend", self.dependence()) if several else ("follow", self.curve())
        if fit.data.coordinates and (own := self.having(lambda m: bool(_own(m, "field")))):
            verb, what = "vary", own.over_map(self.acting)
        if what and features:
            what += f", with {in_words(features)}"
        elif not what:
            verb, what = "have", in_words(features or ["one level"])
        verb = _THIRD_PERSON[verb] if searched else f"is taken to {verb}"
        few = "With so few rows, " if len(fit.data) else "With no data yet, "
        return f"{few * (not len(fit.data) or (chosen and not searched))}{y} {verb} {what}."

    def no_pattern(self) -> str:
        data = self.fit.modelled
        few = data.is_gaussian and len(data) < ROWS_TO_GAIN
        if few and self.fit.best_curve(data.x).std() > _FOLLOWED * data.spread:
            return f"The rows are too few to be sure of any pattern in {self.y.name}."
        verb = "stays at" if self.fit.model.likelihood.counted else "only scatters about"
        return f"No pattern shows: {self.y.name} {verb} one level."

    def scales(self) -> Iterator[str]:
        if self.patternless:
            return
        ways = [
            words for name, words in _SCALES.items() if self.most(partial(_has_transform, name))
        ]
        if ways or self.most(lambda m: m.likelihood.transform in ("log", "sqrt")):
            yield f"It {ways[0] if ways else _SCALES['sqrt']}."
        if logs := [j for j in self.acting if self.most(partial(_has_log_input, j))]:
            taken = f"{self.listed(logs)} {'are' if logs[1:] else 'is'} taken on a log scale"
            yield f"{taken}, where 1 to 2 is as large a step as 10 to 20."

    def dependence(self) -> str:
        """The inputs that y depends on. Empty if the categories' offsets say it all."""
        if all(self.most(partial(_has_offset, j)) for j in self.acting):
            return ""
        names = self.listed(self.acting)
        if len(self.acting) > MOST_NAMES:
            every = len(self.acting) == len(self.inputs)
            names = f"{'all' if every else f'{len(self.acting)} of the'} {len(self.inputs)} inputs"
        adds = len(self.acting) > 1 and self.most(_is_additive)
        return f"on {names}{', whose effects add up' * adds}"

    def over_map(self, acting: list[int]) -> str:
        """How the fields vary, with their grain if they have a clear one, and what else matters."""
        fields = [each.of("field")[0] for each in self.terms("field")]
        rough = self.most(lambda m: any(f.family.smoothness < 1 for f in m.kernel.factors))
        words = f"{'patchily' if rough else 'smoothly'} across the map"
        words += ", on both a broad and a fine scale" * (len(fields) > 1)
        if _has_one_north(self.fit.data) and (grained := self.having(lambda m: bool(_grain(m)))):
            words += f", most slowly from {_grain(grained.fit.model)}"
        others = [j for j in acting if j not in fields[0].inputs(2)]
        others = [j for j in others if not self.most(partial(_has_offset, j))]
        return words + f", and depends on {self.listed(others)}" if others else words

    def curve(self) -> str:
        """Words for the curve without cycles, places and offsets. Empty if it is only a level."""
        trend = self.most(lambda m: m.mean == "linear" or bool(_own(m, "line")))
        words = ["a trend"] if trend else []
        own = self.having(lambda m: bool(_own(m, "wander")))
        if own and (moving := own.moving_curves(trend)):
            if moving > 1 and self.most(lambda m: len(_own(m, "wander")) > 1):
                words.append("both slow and fast changes")
            else:
                rough = self.most(_is_rough) or own.changes_between_rows()
                words.append(f"a {'jagged' if rough else 'smooth'} curve")
        return " plus ".join(words)

    def moving_curves(self, trend: bool) -> int:
        """How many "wander" terms add something to the other terms, and to any straight trend."""
        fit, data = self.fit, self.fit.modelled
        kinds = [each.kind for each in _summaries(fit.model)]
        wanders = [[t] for t, kind in enumerate(kinds) if kind == "wander"]
        others = [t for t, kind in enumerate(kinds) if kind not in ("wander", "batch")]
        if not self.searched or not (trend or others or wanders[1:]):
            return len(wanders)
        x = thinned(data.sites.x, _SITES)
        parts = fit.components([others, *wanders], x, len(x))[1:]
        curves = np.column_stack([part.mean for part in parts])
        j = self.numeric[0]
        line = np.vander((x[:, j] - data.centre[j]) / data.span[j], 1 + trend)
        sizes = (curves - line @ np.linalg.lstsq(line, curves, rcond=None)[0]).std(axis=0)
        by_chance = STANDARD_ERRORS / math.sqrt((1 / fit.row_variances).sum())
        # How far groups lie apart says nothing about whether their curves move.
        faint = FAINT * data.spread * (data.group_input is None)
        return int((sizes >= max(faint, by_chance)).sum())

    def changes_between_rows(self) -> bool:
        """Whether the curve changes within the median gap of x, so that it cannot look smooth."""
        data, wanders = self.fit.modelled, [t.of("wander")[0] for t in self.terms("wander")]
        return (
            data.is_series and len(data) >= _FEW_ROWS and finest_detail(*wanders) < data.gaps[1, 0]
        )

    def cycles(self) -> Iterator[str]:
        for own, each, factor in self.agreed("cycle"):
            j, period = own.value(factor, "period")
            log = j in own.fit.model.log_inputs
            cycle = (
                f"a cycle of {quoted(period, 'decades')}" if log else self.inputs[j].cycle(period)
            )
            yield f"{cycle}{self.along(j)}{' that slowly changes shape' * bool(each.of('wander'))}"

    def places(self) -> Iterator[str]:
        for own, each, factor in (*self.agreed("warp"), *self.agreed("gate")):
            j, at = own.value(factor, "position")
            noun = "a quick change" if factor.family.kind == "warp" else "a change"
            noun = "a step" if each.kind == "gate" else noun
            yield f"{noun} {own.where(j, at)}"

    def where(self, j: int, placed: Array) -> str:
        """Words for a position on input j. No number is quoted for one beyond the data."""
        fit, quantity = self.fit, self.inputs[j]
        if len(fit.data):
            low, high = fit.modelled.x[:, j].min(), fit.modelled.x[:, j].max()
            if not low < placed[0] < high:
                return f"at the {'low' if placed[0] <= low else 'high'} end of {quantity.name}"
            placed = np.clip(placed, low, high)
        x = fit.model.unplaced(np.repeat(placed[:, None], len(self.inputs), axis=1))[:, j]
        span = abs(x[0]) if j in fit.model.log_inputs else fit.data.span[j]
        return f"near {quantity.place(x, span)}{self.along(j)}"

    def offsets(self) -> Iterator[str]:
        for j, count in enumerate(self.fit.data.levels):
            if count > 1 and j in self.acting and (own := self.having(partial(_has_offset, j))):
                yield own.offset(j)

    def offset(self, j: int) -> str:
        """Words for the gap between the lowest and highest category, at a typical row's inputs."""
        fit, name = self.fit, self.inputs[j].name
        codes = np.unique(fit.data.x[:, j])
        if len(codes) < 2:
            return f"a level for each {name}"
        x = np.tile(fit.data.x[self.typical_row], (len(codes), 1))
        x[:, j] = codes
        levels = fit.singles[0].best_curve(fit.model.placed(x))
        ends = np.argsort(levels)[[0, -1]]
        contrast = np.array([-1.0, 1.0])
        sd = math.sqrt(max(contrast @ fit.covariance(x[ends]) @ contrast, 0))
        gap = self.amount(contrast @ levels[ends] + _Z * sd * np.array([0, -1, 1]), fit.model)
        low, high = (self.inputs[j].label(int(code)) for code in codes[ends])
        if len(codes) == 2:
            return f"a difference of {gap} from {name} {low} up to {high}"
        return f"a level for each {name}, spanning {gap} from {low} up to {high}"

    def agreed(self, kind: Kind) -> Iterator[tuple[Self, TermSummary, Factor]]:
        """The factors of this kind whose period or position most of the mixture's weight shares."""
        if own := self.having(lambda m: any(f.family.kind == kind for f in m.kernel.factors)):
            for each in _summaries(own.fit.model, len(self.inputs)):
                for factor in each.of(kind):
                    if self.most(partial(own.has_match, factor)):
                        yield own, each, factor

    def has_match(self, factor: Factor, model: Model) -> bool:
        role = "period" if factor.family.kind == "cycle" else "position"
        first = next(h for h in factor.hyperparameters if h.parameter.role == role)
        size = first.number if role == "period" else self.fit.modelled.span[first.input or 0]
        return model.log_inputs == self.fit.model.log_inputs and any(
            h.input == first.input and abs(h.number - first.number) <= _SAME_PLACE * size
            for h in model.hyperparameters
            if h.parameter.role == role
        )

    def value(self, factor: Factor, role: str) -> tuple[int, Array]:
        """The input of the factor's period or place; and its value, with any interval's ends."""
        found = next(h for h in factor.hyperparameters if h.parameter.role == role)
        index = self.fit.model.hyperparameters.index(found)
        error = 0.0 if found.held else float(self.fit.standard_errors[index])
        reach = _Z * error * np.array([0, -1, 1]) if error > 0 else np.zeros(1)
        if not found.parameter.positive:
            return found.input or 0, found.number + reach
        return found.input or 0, found.number * np.exp(np.clip(reach, -WIDEST, WIDEST))

    def terms(self, kind: Kind) -> list[TermSummary]:
        return [each for each in _summaries(self.fit.model, len(self.inputs)) if each.kind == kind]

    def along(self, j: int) -> str:
        return f" in {self.inputs[j].name}" * (len(self.numeric) > 1)


def _summaries(model: Model, dimensions: int = 1) -> list[TermSummary]:
    return [TermSummary(term, dimensions) for term in model.kernel.terms]


def _own(model: Model, kind: Kind) -> list[TermSummary]:
    """The terms of this kind. A line that starts at a change point does not count as a trend."""
    terms = [each for each in _summaries(model) if each.kind == kind]
    return [each for each in terms if kind != "line" or not each.of("gate")]


def _has_one_north(data: Data) -> bool:
    """Not so around a pole, or across much of the globe."""
    if not (data.coordinates and data.coordinates.lonlat):
        return True
    east = data.x[:, data.coordinates.east]
    return bool(((east - western_edge(east)) % 360).max() <= 90)


def _grain(model: Model) -> str:
    """The compass directions along which a field is clearly longest, or empty."""
    for factor in (f for f in model.kernel.factors if getattr(f.family, "rotated", False)):
        length, width, angle = factor.numbers[:3]
        if max(length, width) > _GRAINED * min(length, width):
            return _COMPASS[round((angle + 90 * (width > length)) / 45) % 4]
    return ""


def _has_transform(name: str, model: Model) -> bool:
    return model.likelihood.transform == name


def _has_log_input(j: int, model: Model) -> bool:
    return j in model.log_inputs


def _has_offset(j: int, model: Model) -> bool:
    """Whether an offset is all that this category does, so that one number describes it."""
    terms = (term for term in model.kernel.terms if not term.of_subjects)
    acts = [t for t in terms if any(j in f.inputs(j + 1) for f in t.factors)]
    return bool(acts) and all(f.family.kind == "offset" for t in acts for f in t.factors)


def _is_rough(model: Model) -> bool:
    return any(f.family.smoothness < 1 for each in _own(model, "wander") for f in each.of("wander"))


def _is_additive(model: Model) -> bool:
    inputs = [each.term.factors[0].chosen_inputs or () for each in _own(model, "wander")]
    return len(set(inputs)) > 1 and all(len(each) == 1 for each in inputs)


def shows_pattern(fit: Fit) -> bool:
    """Whether the leading model is clearly likelier than one level, with the same kind of noise."""
    data = fit.modelled
    if not data.is_gaussian:
        return len(data) * information(fit, fit.left_out()) > _CLEAR_PATTERN
    precision, n = 1 / fit.row_variances, len(data)
    total = precision.sum()
    residual = data.y - precision @ data.y / total
    scale = n / max(float(np.einsum("i,i,i", precision, residual, residual)), 1e-100)
    of_level = np.log1p(100 * data.spread**2 * scale * total)  # The mean has a wide prior.
    volume = np.log(precision, out=precision).sum() + n * math.log(scale)
    level = -(n * (1 + math.log(2 * math.pi)) - volume + of_level) / 2
    evidence = fit.log_marginal_likelihood - fit.transform.jacobian(fit.data.y)
    return bool(evidence > level + _CLEAR_PATTERN)
