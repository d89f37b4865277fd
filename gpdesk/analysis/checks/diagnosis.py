"""Runs the tests of the residuals, and ranks what they find."""

from collections.abc import Callable, Sequence

from gpdesk.analysis.checks import lack_of_fit, patterns, scatter, second_opinion, skill
from gpdesk.analysis.checks.band import band_finding
from gpdesk.analysis.checks.direction import direction_finding
from gpdesk.analysis.checks.finding import Finding
from gpdesk.analysis.checks.outcome import outcome_finding
from gpdesk.analysis.checks.remedies import left_to_search
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction


def diagnose(
    fit: Fit,
    alone: Prediction,
    left_out: Prediction,
    z: Array,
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
    outcome = outcome_finding(fit, alone)
    causes = [f for f in (outcome, against, scale, twins, trend, cycle, stiff, scattered) if f]
    symptoms = useless, curve, band_finding(fit, left_out, names), failure
    alarms = [f for f in (*causes, *symptoms) if f and f.alarm][:1]
    notes = [scatter.discounted(fit), *(f for f in causes if not (alarms and f is trend))]
    if not alarms:
        notes += [failure, useless, scatter.beyond_error_bars(fit)]
    if not (alarms or useless):
        notes += skill.idle_inputs(fit, alone, names)
    return _offered(fit, [*alarms, *(note for note in notes if note and not note.alarm)])


def _offered(fit: Fit, findings: Sequence[Finding | None]) -> tuple[Finding, ...]:
    return tuple(left_to_search(finding, fit.model) for finding in findings if finding)
