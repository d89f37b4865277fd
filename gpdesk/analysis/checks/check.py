"""Can this fit be trusted? Scores on points that it has not seen, and a verdict in plain words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.checks import lack_of_fit, patterns, scatter, second_opinion, skill
from gpdesk.analysis.checks.backtest import Backtest, backtest
from gpdesk.analysis.checks.band import band_finding
from gpdesk.analysis.checks.blocks import MapScores, held_out_of_map
from gpdesk.analysis.checks.categories import Category, category_finding
from gpdesk.analysis.checks.direction import direction_finding
from gpdesk.analysis.checks.finding import LEAST_ROWS, Finding
from gpdesk.analysis.checks.forecasting import BacktestWords
from gpdesk.analysis.checks.outcome import outcome_finding
from gpdesk.analysis.checks.reliability import Reliability, reliability, reliability_finding
from gpdesk.analysis.checks.remedies import left_to_search
from gpdesk.analysis.checks.scores import (
    Scores,
    held_out_blocks,
    held_out_subjects,
    misses,
    rms,
    standardised,
    trusted_rows,
)
from gpdesk.analysis.checks.scores import held_out as score_held_out
from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.timeline import Timeline
from gpdesk.table.wording import duration, percent
from gpdesk.text import figure, in_words, named, points, quoted

__all__ = ["Check", "Finding", "check"]

# Neighbouring held-out rows have correlated errors, so their coverage is mentioned only if it
# falls this far below the level of the band.
_SHORTFALL = 0.2
_REPLICATED = 0.5  # With this many repeats per distinct x, the data count as replicates.
_LEAST_SUBJECTS = 3  # With fewer, those that are left cannot say how much subjects differ.


@dataclass(frozen=True, eq=False)
class Check:
    """The result of checking a fit: its scores, its findings and a verdict."""

    left_out: Prediction  # of each row, without its twins
    residuals: Array  # standardised
    scores: Scores | None  # None with fewer than two points
    blocks: Scores | None  # only for a dense series, a map, or very many subjects
    held_out: Scores | None
    summary: tuple[str, ...]
    findings: tuple[Finding, ...]  # the most important first
    verdict: str
    sound: bool  # whether the verdict is favourable
    backtest: Backtest | None = None  # only for a time series
    backtest_summary: tuple[str, ...] = ()  # its sentences, which `summary` has too
    naive: str = ""  # what its forecasts are compared with, such as "repeating the year before"
    calibration: Reliability | None = None  # only for what is counted, or has limits like <0.5


def check(
    fit: Fit,
    level: float = 0.95,
    held_out: Data | None = None,
    names: Sequence[str] = (),
    write_length: Callable[[float], str] | None = None,
    *,
    unit: str = "",
    unused: Sequence[Category] = (),
    horizon: float | None = None,
    distance_unit: str = "",
) -> Check:
    """The sentences call the inputs by `names`, and format a distance in x by `write_length`.

    `unit` is that of y, and `distance_unit` that of a flat map's distances. `unused` holds the
    table's categories that are not inputs.
    A series is backtested this `horizon` ahead, or not at all if it is 0. With None, the horizon
    is a tenth of the span, and only data that seem to run along time are backtested.
    """
    data, names, alone = fit.data, named(names, fit.data.dimensions), fit.left_out()
    time = Timeline.of(data)
    write_length = write_length or (duration if time and time.dated else figure)
    apart = fit.twins is not None and (data.subjects is None or _hides_subjects(fit))
    left_out = fit.left_out(with_twins=True) if apart else alone
    residuals = standardised(left_out, data.y)
    scores, summary = None, []
    if len(data) > 1:
        scores = Scores.of(left_out, data.y, level)
        hidden = f"hidden and predicted from the others{_company(fit, names)}"
        summary.append(f"{_tally(scores, level)} when each is {hidden}.")
        summary.append(_against_guessing(fit, left_out, unit))
    by_subject = data.subjects is not None and not apart
    if blocks := (held_out_subjects if by_subject else held_out_blocks)(fit, level):
        stretches = f"whole stretches, each spanning {write_length(blocks.length or 1)}"
        summary.append(
            f"A harder test hides {'every fifth subject' if by_subject else stretches}. "
            f"Then {_result(blocks.scores, level, unit)}."
        )
    if of_map := held_out_of_map(fit, left_out, level):
        globe = data.coordinates and data.coordinates.lonlat
        distance_unit = "km" if globe else distance_unit
        summary.append(_on_map(of_map, len(data), level, unit, distance_unit))
    if unseen := score_held_out(fit, held_out, level) if held_out else None:
        summary.append(f"Of the held-out rows, {_result(unseen, level, unit)}.")
    wanted = horizon or (horizon is None and runs_along_time(time, fit))
    test = backtest(fit, time, horizon, level) if time and wanted else None
    past = test and BacktestWords(test, fit, names, write_length, unit)
    of_past = (past.result, past.method) if past else ()
    z = residuals if alone is left_out else standardised(alone, data.y)
    failure = past.finding if past else None
    calibration = reliability(fit, left_out, residuals)
    failure = reliability_finding(fit, calibration) or failure
    findings = _findings(fit, alone, left_out, z, residuals, names, unit, write_length, failure)
    if category := category_finding(fit, alone, z, unused):
        findings = tuple(sorted((category, *findings), key=lambda finding: not finding.alarm))
    of_blocks = blocks.scores if blocks else of_map.scores if of_map else None
    # A few hidden subjects miss together, so their tally is too uncertain to condemn a fit.
    fault = _fault(findings, None if by_subject else of_blocks, unseen, level)
    fault = fault or (failure.sentence if failure else "")
    beyond = past.remark if past else _untested(fit, held_out)
    if past and any(finding.kind == "cycle" for finding in findings):
        beyond = ""  # The verdict has already spoken of the forecasts.
    verdict = fault or f"{_praise(fit, findings, left_out)} {beyond}".strip()
    scored, said = (scores, of_blocks, unseen), (*summary, *of_past)
    backtested = test, of_past, past.naive if past else ""
    return Check(
        left_out, residuals, *scored, said, findings, verdict, not fault, *backtested, calibration
    )


def runs_along_time(time: Timeline | None, fit: Fit) -> bool:
    """Evenly spaced numbers may also be wavelengths or doses, which nobody forecasts."""
    return bool(time and (time.dated or time.counts or fit.model.training == "series"))


def _hides_subjects(fit: Fit) -> bool:
    """Whether the twins are whole subjects, and there are enough of them to leave one out."""
    if fit.twins is None or fit.data.subjects is None:
        return False
    return len(np.unique(fit.data.subjects)) == len(np.unique(fit.twins)) >= _LEAST_SUBJECTS


def _findings(
    fit: Fit,
    alone: Prediction,
    left_out: Prediction,
    z: Array,
    residuals: Array,
    names: list[str],
    unit: str,
    write_length: Callable[[float], str],
    failure: Finding | None,
) -> tuple[Finding, ...]:
    """The findings. One fault can set off several tests, so only the likeliest cause is an alarm.

    A wrong scale or a missed pattern can look like wrong noise, so those are ranked first. Symptoms
    rank after all causes: poor predictions, a failing band, and a curve in the residuals of a
    flexible kernel. The tests for causes need nearly independent residuals, so they use `alone`,
    which leaves out one row at a time, and its residuals `z`. `failure` is a further symptom, of
    the forecasts or of the calibration.
    """
    scattered = scatter.scatter_finding(fit, alone, z, names, unit)
    twins = second_opinion.twins_finding(fit, alone, left_out)
    if few := skill.too_few(fit):
        return _offered(fit, [scattered, few, None if twins and twins.alarm else twins])
    scattered = second_opinion.sharp_finding(fit, z, scattered) or scattered
    trend, useless = patterns.trend_finding(fit), skill.no_gain(fit, alone)
    wrong = bool(scattered and scattered.alarm)
    cycle = patterns.cycle_finding(fit, z, write_length, scatter_is_wrong=wrong)
    curve = lack_of_fit.curve_finding(fit, z, names)
    stiff = None if lack_of_fit.flexible_terms(fit) else curve
    scale = second_opinion.log_scale_finding(fit, names)
    against = direction_finding(fit, names, unit)
    causes = [
        f
        for f in (
            outcome_finding(fit, alone),
            against,
            scale,
            twins,
            trend,
            cycle,
            stiff,
            scattered,
        )
        if f
    ]
    symptoms = useless, curve, band_finding(fit, left_out, residuals, names), failure
    alarms = [f for f in (*causes, *symptoms) if f and f.alarm][:1]
    notes = [scatter.discounted(fit), *(f for f in causes if not (alarms and f is trend))]
    if not alarms:
        notes += [failure, useless, scatter.beyond_error_bars(fit)]
    if not (alarms or useless):
        notes += skill.idle_inputs(fit, alone, names)
    return _offered(fit, [*alarms, *(note for note in notes if note and not note.alarm)])


def _offered(fit: Fit, findings: Sequence[Finding | None]) -> tuple[Finding, ...]:
    return tuple(left_to_search(finding, fit.model) for finding in findings if finding)


def _fault(
    findings: Sequence[Finding],
    blocks: Scores | None,
    unseen: Scores | None,
    level: float,
) -> str:
    """The verdict on a fit that cannot be called sound, and otherwise nothing."""

    def falls_short(scores: Scores | None) -> bool:
        enough = level - _SHORTFALL
        return bool(scores and scores.count >= LEAST_ROWS and scores.inside < enough * scores.count)

    for finding in findings:
        if finding.alarm or finding.kind in ("too few points", "subject left out"):
            return finding.sentence
    if falls_short(unseen):
        return "The fit suits its own points, but too many held-out rows fall outside the band."
    if falls_short(blocks) and not any(finding.kind == "cycle" for finding in findings):
        return "The fit suits single points, but its band may be too narrow across long gaps."
    return ""


def _praise(fit: Fit, findings: Sequence[Finding], left_out: Prediction) -> str:
    kinds = {finding.kind for finding in findings}
    if "no better than average" in kinds and fit.model.training == "series":
        return "The band looks sound, and the series only scatters about its average."
    if "no better than average" in kinds:
        return "The band looks sound, but these points do not yet show a clear curve."
    if fit.twins is not None and skill.no_gain(fit, left_out):
        new = "at a new setting" if fit.data.subjects is None else "for a new subject"
        return f"The band looks sound, but {new} the curve is no better than an average."
    if "cycle" in kinds:
        return "The fit looks sound among these points, but its forecasts will miss their cycle."
    apart = ", apart from the outliers" if len(fit.outliers) else ""
    return f"The fit looks sound among these points{apart}."


def _untested(fit: Fit, held_out: Data | None) -> str:
    """A sentence on the predictions that neither leave-one-out nor held-out rows have tested."""
    data, untested = fit.data, []
    if not (held_out and (np.abs(held_out.x - data.centre) > data.span / 2).any()):
        untested.append("beyond the data")
    if data.subjects is not None:
        untested += ["for a new subject"] * (len(np.unique(data.subjects)) < _LEAST_SUBJECTS)
    elif data.repeats >= _REPLICATED * len(data.sites):
        if fit.twins is None:
            untested.append("between the settings")
        if not fit.model.kernel.shared_offsets(data.dimensions):
            untested.append("for a new batch")
    return f"Predictions {in_words(untested)} are not tested." if untested else ""


def _company(fit: Fit, names: list[str]) -> str:
    """Which rows are left out together, as the end of a sentence."""
    if fit.data.subjects is not None:
        whole = _hides_subjects(fit)
        return (
            ", together with all rows of its subject"
            if whole
            else ", its subject's other rows among them"
        )
    if (twins := fit.twins) is None:
        return ""
    first = np.unique(twins, return_index=True)[1]
    shared = np.flatnonzero((fit.data.x[first[twins]] == fit.data.x).all(axis=0))
    same = "settings" if len(shared) == len(names) > 1 else in_words([names[j] for j in shared])
    return f", together with all rows that have the same {same}"


def _against_guessing(fit: Fit, left_out: Prediction, unit: str) -> str:
    rows = trusted_rows(fit)
    y, sides = fit.data.y[rows], None if fit.data.censored is None else fit.data.censored[rows]
    if fit.is_yes_no:
        usual = f"Always guessing the commoner answer gets {max(y.mean(), 1 - y.mean()):.0%} right."
        if len(y) < LEAST_ROWS or not np.ptp(y):
            return usual
        bits = max(skill.information(fit, left_out), 0) / np.log(2)
        return f"{usual} The chances tell {bits:.2f} bits a point more than the overall share does."
    others = (y.sum() - y) / (len(y) - 1)
    own, plain = (rms(misses(guess, y, sides)) for guess in (left_out.median[rows], others))
    return (
        f"{'Apart from the outliers, the' if len(fit.outliers) else 'The'} typical error "
        f"is {quoted([own], unit)}, "
        f"against {quoted([plain], unit)} from always guessing the average."
    )


def _on_map(found: MapScores, rows: int, level: float, unit: str, distance_unit: str) -> str:
    own, width = found.singly, quoted([found.width], distance_unit, digits=2)
    singly = f"{own.inside:,} of them do, and it is {quoted([own.rmse], unit)}"
    singly = singly if own.right is None else f"{own.right:,} of them are"
    # If every row was hidden, leave-one-out's result stands in the summary already.
    compared = f" Hidden one at a time, {singly}." * (own.count < rows)
    return (
        f"A harder test hides whole blocks of the map, about {width} across. "
        f"Then {_result(found.scores, level, unit)}.{compared}"
    )


def _result(scores: Scores, level: float, unit: str) -> str:
    error = f", and the typical error is {quoted([scores.rmse], unit)}"
    return _tally(scores, level) + error * (scores.right is None)


def _tally(scores: Scores, level: float) -> str:
    if (right := scores.right) is not None:
        share = f"({right / scores.count:.0%}) {'is' if right == 1 else 'are'}"
        return f"{right:,} of {points(scores.count)} {share} classified right"
    lie = "lies" if scores.inside == 1 else "lie"
    return f"{scores.inside:,} of {points(scores.count)} {lie} inside the {percent(level)} band"
