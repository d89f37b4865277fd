"""Can this fit be trusted? Scores on points that it has not seen, and a verdict in plain words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gpdesk.analysis.checks import wording
from gpdesk.analysis.checks.backtest import Backtest, backtest
from gpdesk.analysis.checks.blocks import (
    held_out_blocks,
    held_out_of_map,
    held_out_subjects,
)
from gpdesk.analysis.checks.categories import Category, category_finding
from gpdesk.analysis.checks.diagnosis import diagnose
from gpdesk.analysis.checks.finding import Finding
from gpdesk.analysis.checks.forecasting import BacktestWords
from gpdesk.analysis.checks.reliability import Reliability, reliability, reliability_finding
from gpdesk.analysis.checks.scores import (
    Scores,
    quantile_residuals,
)
from gpdesk.analysis.checks.scores import held_out as score_held_out
from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.timeline import Timeline
from gpdesk.table.wording import duration
from gpdesk.text import figure, named

__all__ = ["Check", "Finding", "check"]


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
    apart = fit.twins is not None and (data.subjects is None or wording.hides_subjects(fit))
    left_out = fit.left_out(with_twins=True) if apart else alone
    residuals = quantile_residuals(left_out, data.y)
    scores, summary = None, []
    if len(data) > 1:
        scores = Scores.of(left_out, data.y, level)
        hidden = f"hidden and predicted from the others{wording.company(fit, names)}"
        summary.append(f"{wording.tally(scores, level)} when each is {hidden}.")
        summary.append(wording.against_guessing(fit, left_out, unit))
    by_subject = data.subjects is not None and not apart
    if blocks := (held_out_subjects if by_subject else held_out_blocks)(fit, level):
        stretches = f"whole stretches, each spanning {write_length(blocks.length or 1)}"
        summary.append(
            f"A harder test hides {'every fifth subject' if by_subject else stretches}. "
            f"Then {wording.result(blocks.scores, level, unit)}."
        )
    if of_map := held_out_of_map(fit, left_out, level):
        globe = data.coordinates and data.coordinates.lonlat
        distance_unit = "km" if globe else distance_unit
        summary.append(wording.on_map(of_map, len(data), level, unit, distance_unit))
    if unseen := score_held_out(fit, held_out, level) if held_out else None:
        summary.append(f"Of the held-out rows, {wording.result(unseen, level, unit)}.")
    wanted = horizon or (horizon is None and runs_along_time(time, fit))
    test = backtest(fit, time, horizon, level) if time and wanted else None
    past = test and BacktestWords(test, fit, names, write_length, unit)
    of_past = (past.result, past.method) if past else ()
    z = residuals if alone is left_out else quantile_residuals(alone, data.y)
    calibration = reliability(fit, left_out, residuals)
    failure = reliability_finding(fit, calibration) or (past.finding if past else None)
    findings = diagnose(fit, alone, left_out, z, names, unit, write_length, failure)
    if category := category_finding(fit, alone, z, unused):
        findings = tuple(sorted((category, *findings), key=lambda finding: not finding.alarm))
    of_blocks = blocks.scores if blocks else of_map.scores if of_map else None
    # A few hidden subjects miss together, so their tally is too uncertain to condemn a fit.
    fault = wording.fault(findings, None if by_subject else of_blocks, unseen, level)
    fault = fault or (failure.sentence if failure else "")
    beyond = past.remark if past else wording.untested(fit, held_out)
    if past and any(finding.kind == "cycle" for finding in findings):
        beyond = ""  # The verdict has already spoken of the forecasts.
    verdict = fault or f"{wording.praise(fit, findings, left_out)} {beyond}".strip()
    return Check(
        left_out=left_out,
        residuals=residuals,
        scores=scores,
        blocks=of_blocks,
        held_out=unseen,
        summary=(*summary, *of_past),
        findings=findings,
        verdict=verdict,
        sound=not fault,
        backtest=test,
        backtest_summary=of_past,
        naive=past.naive if past else "",
        calibration=calibration,
    )


def runs_along_time(time: Timeline | None, fit: Fit) -> bool:
    """Evenly spaced numbers may also be wavelengths or doses, which nobody forecasts."""
    return bool(time and (time.dated or time.counts or fit.model.training == "series"))
