"""The summary of the scores, and the verdict, in plain words."""

from collections.abc import Sequence

import numpy as np

from gpdesk.analysis.checks import skill
from gpdesk.analysis.checks.blocks import MapScores
from gpdesk.analysis.checks.finding import LEAST_ROWS, Finding
from gpdesk.analysis.checks.scores import (
    Scores,
    misses,
    trusted_rows,
)
from gpdesk.analysis.statistics import rms
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.table.wording import percent
from gpdesk.text import in_words, points, quoted

# Neighbouring held-out rows have correlated errors, so their coverage is mentioned only if it
# falls this far below the level of the band.
_SHORTFALL = 0.2
_REPLICATED = 0.5  # With this many repeats per distinct x, the data count as replicates.
_LEAST_SUBJECTS = 3  # With fewer, those that are left cannot say how much subjects differ.


def hides_subjects(fit: Fit) -> bool:
    """Whether the twins are whole subjects, and there are enough of them to leave one out."""
    if fit.twins is None or fit.data.subjects is None:
        return False
    return len(np.unique(fit.data.subjects)) == len(np.unique(fit.twins)) >= _LEAST_SUBJECTS


def fault(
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


def praise(fit: Fit, findings: Sequence[Finding], left_out: Prediction) -> str:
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


def untested(fit: Fit, held_out: Data | None) -> str:
    """A sentence on the predictions that neither leave-one-out nor held-out rows have tested."""
    data, cases = fit.data, []
    if not (held_out and (np.abs(held_out.x - data.centre) > data.span / 2).any()):
        cases.append("beyond the data")
    if data.subjects is not None:
        cases += ["for a new subject"] * (len(np.unique(data.subjects)) < _LEAST_SUBJECTS)
    elif data.repeats >= _REPLICATED * len(data.sites):
        if fit.twins is None:
            cases.append("between the settings")
        if not fit.model.kernel.shared_offsets(data.dimensions):
            cases.append("for a new batch")
    return f"Predictions {in_words(cases)} are not tested." if cases else ""


def company(fit: Fit, names: list[str]) -> str:
    """Which rows are left out together, as the end of a sentence."""
    if fit.data.subjects is not None:
        whole = hides_subjects(fit)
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


def against_guessing(fit: Fit, left_out: Prediction, unit: str) -> str:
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


def on_map(found: MapScores, rows: int, level: float, unit: str, distance_unit: str) -> str:
    own, width = found.singly, quoted([found.width], distance_unit, digits=2)
    singly = f"{own.inside:,} of them do, and it is {quoted([own.rmse], unit)}"
    singly = singly if own.right is None else f"{own.right:,} of them are"
    # If every row was hidden, leave-one-out's result stands in the summary already.
    compared = f" Hidden one at a time, {singly}." * (own.count < rows)
    return (
        f"A harder test hides whole blocks of the map, about {width} across. "
        f"Then {result(found.scores, level, unit)}.{compared}"
    )


def result(scores: Scores, level: float, unit: str) -> str:
    error = f", and the typical error is {quoted([scores.rmse], unit)}"
    return tally(scores, level) + error * (scores.right is None)


def tally(scores: Scores, level: float) -> str:
    if (right := scores.right) is not None:
        share = f"({right / scores.count:.0%}) {'is' if right == 1 else 'are'}"
        return f"{right:,} of {points(scores.count)} {share} classified right"
    lie = "lies" if scores.inside == 1 else "lie"
    return f"{scores.inside:,} of {points(scores.count)} {lie} inside the {percent(level)} band"
