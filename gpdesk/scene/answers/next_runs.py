"""The suggested runs and the best setting so far, in the table's column names and units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gpdesk.analysis.planning.batch import Suggestions, score, suggest
from gpdesk.analysis.planning.best import best_so_far, chance
from gpdesk.analysis.planning.objectives import Objective, Within, fits_of
from gpdesk.analysis.planning.region import Region
from gpdesk.arrays import Array, Indices, Mask
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.labels import column_of_texts
from gpdesk.scene.answers.objectives import models_of, objectives_of, request_of, runs_of
from gpdesk.scene.frames.envelope import Grid, detail_of
from gpdesk.scene.inputs import inputs_for, inputs_of
from gpdesk.scene.scene import Display, Scene
from gpdesk.scene.survey import Survey
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column, Table, Use
from gpdesk.text import in_percent, in_words, quoted

_SCORED = 400  # the acquisition function is drawn at this many points
_FAR = 0.5  # A prediction is far out if it passes the measured y by this share of their range.
_LONGEST_SETTING = 160  # characters; a longer one would squeeze out the table of runs
_USED_UP = "The list of candidates is used up. Add more, or untick “Only candidates”."


@dataclass(frozen=True, eq=False)
class Advice:
    """The suggested runs and the acquisition function, to draw on a plot of one input."""

    runs: Array
    x: Array
    score: Array  # from 0 to 1


@dataclass(frozen=True, eq=False)
class NextRuns:
    """The suggested runs, and a sentence about the best run so far."""

    x: Array  # (runs, inputs)
    table: Table  # the inputs, each prediction with its two ends, and the reason
    outlooks: tuple[str, ...]  # each run's reason and predictions, as sentences
    note: str
    best: str
    best_x: Array | None
    advice: Advice | None
    mixture: bool  # whether the runs keep to a total that was noticed in the data


@dataclass(frozen=True, eq=False)
class Campaign:
    """A scene with the fit of each response, and what all pages of the Plan tab ask of them."""

    scene: Scene
    fits: tuple[Fit, ...]

    @property
    def objectives(self) -> list[Objective]:
        if self.scene.mode == "prior":
            raise InputError("The prior ignores the points. Switch to Trained for suggestions.")
        if not (found := objectives_of(self.scene, self.fits)):
            raise InputError("Choose a goal, or type a limit, to get suggestions.")
        return found

    @property
    def columns(self) -> list[Column]:
        """Those of the objectives."""
        return [own.measurements.y for own in self.scene.responses if own.has_goal]

    @property
    def region(self) -> Region:
        return Region.of(fits_of(self.objectives)[0], request_of(self.scene), _names(self.scene))

    @property
    def suggestions(self) -> Suggestions:
        unranked = self.scene.for_each(lambda each: each.with_response(priority=1.0))
        return _suggestions(unranked, self.fits)

    @property
    def results(self) -> tuple[Indices, Array]:
        """The table's rows that have a result, and their values (objectives, rows)."""
        every = [own.measurements for own in self.scene.responses if own.has_goal]
        values = np.array([np.where(m.used_as(Use.FITTED), m.y.values, np.nan) for m in every])
        measured = [isinstance(each.model, Fit) for each in self.objectives]
        rows = np.flatnonzero(np.isfinite(values[measured]).any(axis=0))
        values, x = values[:, rows], every[0].places(rows)
        for own, each in zip(values, self.objectives, strict=True):
            own[:] = own if isinstance(each.model, Fit) else each.model.formula(x)
        return rows, values

    def predictions(self, x: Array) -> list[tuple[Column, Array]]:
        """Each response that has results, with its medians and their ends (3, m)."""
        found = []
        for own, model in zip(self.scene.responses, models_of(self.scene, self.fits), strict=True):
            if Objective(model).has_results:
                prediction = model.predict(x)
                band = prediction.estimate, *prediction.interval(self.scene.display.level)
                found.append((own.measurements.y, np.array(band)))
        return found

    def predicted(self, x: Array) -> list[str]:
        """A sentence for each setting, which is empty while there are no results."""
        every, sentences = self.predictions(x), []
        fits = (each.model for each in self.objectives if isinstance(each.model, Fit))
        far = np.any([_is_far(fit, x) for fit in fits], axis=0)
        for i in range(len(x)):
            parts = [f"{y.name}: {quoted(band[:, i], y.unit)}" for y, band in every]
            caution = " That is far beyond anything measured, so treat it as a guess." * int(far[i])
            sentences.append(f"Predicted {'; '.join(parts)}.{caution}" if parts else "")
        return sentences

    def setting(self, x: Array) -> str:
        pairs = zip(inputs_of(self.scene), x.ravel(), strict=True)
        return ", ".join(
            f"{i.column.name} {i.text(v, measured=True)} {i.column.unit}".strip() for i, v in pairs
        )

    @property
    def pending(self) -> str:
        rows = np.flatnonzero(runs_of(self.scene, Use.PENDING)) + 1
        if len(rows) < 2:
            return f"The run in row {rows[0]} is pending." if len(rows) else ""
        listed = in_words(list(map(str, rows[:4])) + [f"{len(rows) - 4:,} more"] * (len(rows) > 4))
        which = f"{rows[0]} to {rows[-1]}" if np.ptp(rows) == len(rows) - 1 > 1 else listed
        return f"{len(rows):,} runs are pending, in rows {which}."


def essentials(scene: Scene) -> Scene:
    """Only what bears on a plan, so that other edits of the scene do not start a new one."""
    kept = "source", "lesson", "run_count", "limits", "rules", "keep_mixtures", "list_used_up"
    held = scene.display.setting if scene.measurements.coordinates else ()
    display = Display(level=scene.display.level, setting=held)
    bare = Scene(scene.responses, scene.mode, display, survey=Survey(scene.survey.boundary))
    return replace(bare, **{field: getattr(scene, field) for field in kept})


def propose(campaign: Campaign) -> NextRuns:
    scene, found = campaign.scene, campaign.suggestions
    percent, columns = wording.percent(scene.display.level), scene.measurements.inputs_at(found.x)
    for y, band in campaign.predictions(found.x):
        headings = zip(("predicted", f"{percent} low", f"{percent} high"), band, strict=True)
        columns += [Column(f"{y.name}: {what}", Cells.of(own), y.unit) for what, own in headings]
    table = Table.of(*columns, column_of_texts("why", found.reasons))
    outlooks = tuple(map(" ".join, zip(found.reasons, campaign.predicted(found.x), strict=True)))
    note, region = f"{campaign.pending} {found.note}".strip(), campaign.region
    if len(found.x) < scene.run_count and region.candidates is None:
        steps = zip(scene.measurements.roles.x, request_of(scene).steps, _names(scene), strict=True)
        whole = [name for i, step, name in steps if step and not scene.plan.limits_of(i).step]
        note += f" Steps of 1 are assumed for {in_words(whole)}." if whole else ""
    if scene.list_used_up and not scene.has_candidates:
        note = f"{campaign.pending} {_USED_UP}".strip()
    best, advice = _best(campaign, region), _advice(campaign, found.x)
    return NextRuns(found.x, table, outlooks, note, *best, advice, bool(region.noticed))


@lru_cache(maxsize=1)
def _suggestions(scene: Scene, fits: tuple[Fit, ...]) -> Suggestions:
    return suggest(Campaign(scene, fits).objectives, request_of(scene), _names(scene))


def _names(scene: Scene) -> Sequence[str]:
    return [column.name for column in scene.measurements.inputs]


def _advice(campaign: Campaign, runs: Array) -> Advice | None:
    scene, fit = campaign.scene, fits_of(campaign.objectives)[0]
    if scene.several:
        return None
    request = request_of(scene)
    (across,) = inputs_for(scene.measurements, fit.model.log_inputs, scene.source is None)
    ends = request.bounds[0]
    log = across.log and ends[0] > 0
    first, last = np.log10(ends) if log else ends
    grid = Grid.between(first, last, log, detail_of(fit, 0, log), range(_SCORED, _SCORED))
    scores = score(campaign.objectives, request, grid.places.clip(*ends)[:, None])
    return Advice(runs[:, 0], grid.x, grid.envelope_of(scores).high)


def _is_far(fit: Fit, x: Array) -> Mask:
    if len(y := fit.data.y) < 2 or not np.ptp(y):
        return np.zeros(len(x), bool)
    gaps = np.abs(fit.predict(x).estimate - (y.min() + y.max()) / 2)
    return np.asarray(gaps > (0.5 + _FAR) * np.ptp(y))


def _best(campaign: Campaign, region: Region) -> tuple[str, Array | None]:
    """A sentence and a setting, if there is just one goal. Several have their trade-off instead."""
    (objective, *others), scene = campaign.objectives, campaign.scene
    fit, goal = fits_of(campaign.objectives)[0], objective.goal
    if others or isinstance(goal, Within) or not (best := best_so_far(fit, goal)):
        return "", None
    where = ""
    if not region.contains(best.x[None])[0]:
        within = best_so_far(fit, goal, region)
        best, where = within or best, f" {'within' if within else 'outside'} the bounds"
    low, high = best.prediction.interval(scene.display.level)
    estimate = quoted([best.prediction.estimate[0], low[0], high[0]], campaign.columns[0].unit)
    setting = campaign.setting(best.x)
    place = f", at {setting}" if len(setting) <= _LONGEST_SETTING else ""
    sentence = f"Best so far{where}: {estimate} in row {fit.data.row_number(best.row)}{place}."
    if (limit := next(own.limit for own in scene.responses if own.has_goal)) is not None:
        share = chance(best.prediction, limit, goal, observed=not fit.is_yes_no)
        what = "the true share" if fit.is_yes_no else "a new run"
        sentence += f" The chance that {what} there meets the limit is {in_percent(share)}."
    return sentence, best.x
