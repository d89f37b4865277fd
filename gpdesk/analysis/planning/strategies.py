"""The ways to value a further run: by the space that it fills, by one goal, or by several."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from gpdesk.analysis.planning import acquisitions, reasons, weights
from gpdesk.analysis.planning.acquisitions import Acquisition
from gpdesk.analysis.planning.best import incumbents
from gpdesk.analysis.planning.hypervolume import (
    HypervolumeImprovement,
    log_chance_of_limits,
    reference_frame,
)
from gpdesk.analysis.planning.objectives import (
    Objective,
    Within,
    fits_of,
    measured_settings,
)
from gpdesk.analysis.planning.region import Region, peak_width
from gpdesk.analysis.planning.request import Aim, Goal
from gpdesk.analysis.planning.search import is_noisy
from gpdesk.analysis.planning.tradeoffs import Outlook
from gpdesk.arrays import Array, Mask
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned
from gpdesk.text import in_words

_CENTRES = 4  # the best settings for one goal, around which the search looks closely
_RANKED = 3000  # measured settings, of which the leaders on several goals are picked
# A search of ranges finds their corners, where every model is unsure, and there are far more of
# them than runs. So the acquisition counts only this share of a run's standard deviations.
_EXPLORATION = 0.5
_CAUTION = 3.0  # the power of the chance of meeting the limits, against the spacing of runs


class Strategy(ABC):
    note = ""  # what the user should know about the whole batch
    repeats = False  # whether a measured setting may be suggested

    def __init__(self, region: Region) -> None:
        self._region = region
        self.centres = np.empty((0, len(region.axes)))

    @abstractmethod
    def acquisition(self, planned: Array, *, rough: bool = False) -> Acquisition:
        """A `rough` one is quick enough for a long list or a large batch."""

    @abstractmethod
    def reasons(self, x: Array, repeats: Mask) -> Iterable[str]: ...


def strategy_for(objectives: Sequence[Objective], region: Region, failed: Array) -> Strategy:
    fits, usable = fits_of(objectives), [each for each in objectives if each.has_results]
    wanted = [each for each in usable if each.goal != "learn"] or usable
    guides = [each.model for each in wanted if isinstance(each.model, Fit)]
    tried = np.vstack([fits[0].data.x if len(fits) == 1 else measured_settings(objectives), failed])
    found: Strategy
    if all(map(reasons.why_fill, guides)):
        found = _Filling(region, tried)
        found.note = reasons.why_fill((guides or fits)[0])
    elif wanted[0].goal == "learn":
        found = _Learning(region, guides)
    elif len(wanted) == 1 and not isinstance(goal := wanted[0].goal, Within):
        found = _Improving(region, guides[0], goal)
    else:
        found = _Trading(region, wanted, tried)
    found.repeats = len(objectives) == 1 and region.candidates is None and is_noisy(fits[0])
    if not found.note and (names := [each.name for each in objectives if not each.has_results]):
        found.note = f"There are too few results for {in_words(names)} to guide these runs."
    return found


class _Filling(Strategy):
    def __init__(self, region: Region, tried: Array) -> None:
        super().__init__(region)
        self._tried = tried

    def acquisition(self, planned: Array, *, rough: bool = False) -> Acquisition:
        return acquisitions.SpaceFilling(self._region, self._tried, planned)

    def reasons(self, x: Array, repeats: Mask) -> Iterable[str]:
        return (reasons.for_filling(not len(self._tried), repeat) for repeat in repeats)


class _Learning(Strategy):
    def __init__(self, region: Region, fits: Sequence[Fit]) -> None:
        super().__init__(region)
        self._fits = fits

    def acquisition(self, planned: Array, *, rough: bool = False) -> Acquisition:
        """Each response's fall in variance counts relative to the variance of its results."""
        rough |= self._region.mapped  # A map's gaps lie in the same places for every member.
        fits = [fit.at_best for fit in self._fits] if rough else self._fits
        singles = (one for fit in fits for one in fit.singles)
        falls = [acquisitions.VarianceReduction(one, self._region, planned) for one in singles]
        logs = [weights.for_learning(fit) - 2 * np.log(fit.data.spread) for fit in fits]
        return acquisitions.averaged(falls, np.concatenate(logs))

    def reasons(self, x: Array, repeats: Mask) -> Iterable[str]:
        return map(reasons.for_learning, repeats)


class _Improving(Strategy):
    def __init__(self, region: Region, fit: Fit, goal: Goal) -> None:
        super().__init__(region)
        self._fit, self._goal = fit, goal
        self._incumbents = incumbents(fit, Aim.of(goal, fit.model) or Aim(), region)
        # On a long series each incumbent is on its own narrow peak.
        self.centres = self._incumbents[: None if region.zoom > 1 else _CENTRES]

    def acquisition(self, planned: Array, *, rough: bool = False) -> Acquisition:
        # A setting in the baseline has no expected improvement. On a long series each incumbent
        # marks a separate peak that deserves a run, so only the best one joins the baseline.
        measured = self._incumbents[:1] if peak_width(self._fit) else self._incumbents
        baseline = np.vstack([measured, planned[self._region.contains(planned)]])
        gains = [
            acquisitions.ExpectedImprovement(one, self._aim_of(one), baseline, rough=rough)
            for one in ([self._fit.at_best] if rough else self._fit.singles)
        ]
        return gains[0] if rough else acquisitions.averaged(gains, self._log_weights)

    def _aim_of(self, one: Fit) -> Aim:
        """One model's aim. A log model in the mixture implies y > 0, so minimising aims at 0."""
        others = (c.model.likelihood.transform for c in self._fit.model.components)
        if self._goal == "min" and one.model.likelihood.transform != "log" and "log" in others:
            return Aim(target=0.0)
        return Aim.of(self._goal, one.model) or Aim()

    @cached_property
    def _log_weights(self) -> Array:
        return weights.for_improving(self._fit, self._incumbents[:1])

    def reasons(self, x: Array, repeats: Mask) -> Iterable[str]:
        new = reasons.for_improving(self._fit, self._goal, self._region, self._incumbents[:1], x)
        pairs = zip(new, repeats, strict=True)
        return (reasons.REPEAT_FOR_IMPROVING if repeat else reason for reason, repeat in pairs)


class _Trading(Strategy):
    """Several goals, or limits. With limits alone, it spreads runs where they are likely met."""

    def __init__(self, region: Region, objectives: Sequence[Objective], tried: Array) -> None:
        super().__init__(region)
        self._objectives, self._tried = objectives, tried
        x = thinned(measured_settings(objectives), _RANKED)
        found = Outlook.at([each.guide for each in objectives], x)
        inside = region.contains(x)
        self._frame = reference_frame(found.utilities, found.feasible & inside)
        self._leaders = found.take(np.flatnonzero(inside)).leaders
        self.centres = self._leaders.x

    def acquisition(self, planned: Array, *, rough: bool = False) -> Acquisition:
        guides = self._leaders.objectives
        if not self._frame.size:
            spacing = acquisitions.SpaceFilling(self._region, self._tried, planned)
            return lambda x, repeats: (
                spacing(x, repeats) + _CAUTION * log_chance_of_limits(guides, x)
            )
        baseline = np.vstack([self._leaders.x[::-1], planned[self._region.contains(planned)]])
        exploration = 1.0 if self._region.is_listed else _EXPLORATION
        return HypervolumeImprovement(guides, baseline, self._frame, exploration, rough=rough)

    def reasons(self, x: Array, repeats: Mask) -> Iterable[str]:
        return reasons.for_trading(self._objectives, x, self._leaders)
