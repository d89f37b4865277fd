"""Remedies that hand a choice to the search."""

from dataclasses import replace
from functools import partial

from gpdesk.analysis.checks.finding import Finding, with_learned_noise
from gpdesk.gp.model import EVERY_CHOICE, Choice, Model

USE_AUTOMATIC = "Use Automatic"
_FREEING: dict[Choice, str] = {
    "kernel": "Let Automatic choose the shape",
    "mean": "Let Automatic choose the trend",
    "transform": "Let Automatic choose the scale of y",
    "noise": "Let Automatic choose the noise",
    "robust": "Let Automatic handle outliers",
    "log_inputs": "Let Automatic choose log scales",
}


def made_automatic(model: Model) -> Model:
    """An outcome or limits that the user has given are facts about y, and so they stay."""
    given = model.likelihood.scale.closed
    return _freed(model, tuple(c for c in EVERY_CHOICE if c != "outcome" or not given))


def left_to_search(finding: Finding, model: Model) -> Finding:
    """Adapt a finding's remedy to an Automatic model, where the search makes every change.

    A choice that the user fixed is handed back to the search. Otherwise only an alarm gets a
    remedy, which is a longer search or the freeing of another choice.
    """
    if not model.automatic or finding.choice is None:
        return finding
    possible = replace(model, automatic=tuple(_FREEING)).choices
    fixed = [choice for choice in possible if choice not in model.automatic]
    if finding.changes is with_learned_noise and "noise" not in possible:
        return finding
    if finding.choice in fixed:
        choice = finding.choice
    elif finding.alarm and not model.thorough:
        return replace(finding, remedy="Look harder", changes=_thorough)
    elif finding.alarm and fixed:
        choice = fixed[0]
    else:
        return replace(finding, remedy="", changes=None)
    return replace(finding, remedy=_FREEING[choice], changes=partial(_freed, choices=(choice,)))


def _freed(model: Model, choices: tuple[Choice, ...]) -> Model:
    automatic = tuple(c for c in EVERY_CHOICE if c in choices or c in model.automatic)
    return replace(model, automatic=automatic).plain


def _thorough(model: Model) -> Model:
    return replace(model, thorough=True)
