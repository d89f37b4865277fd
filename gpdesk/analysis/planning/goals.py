"""Goals as people write them: "max", "min", a target, "<= 800" or "6.5 to 7.5"."""

import math
import re
from typing import Any

from gpdesk.analysis.planning.objectives import Within
from gpdesk.analysis.planning.region import listed
from gpdesk.analysis.planning.request import Goal, is_number
from gpdesk.errors import InputError

_WORDS: dict[str, Goal] = {"learn": "learn"}
_WORDS |= dict.fromkeys(("max", "maximise", "maximize"), "max")
_WORDS |= dict.fromkeys(("min", "minimise", "minimize"), "min")
_NUMBER = r"\s*+([-+]?(?:\d++\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*+"
_AT_LEAST, _AT_MOST = f"(?:>=?|≥){_NUMBER}", f"(?:<=?|≤){_NUMBER}"


def goal_of(given: Any, name: str) -> Goal | Within:
    """A pair (low, high) is limits too, and either end may be None."""
    if is_number(given):
        return float(given)
    ends = listed(given) or []
    if isinstance(given, str):
        text = given.strip().lower().replace("−", "-")
        if text in _WORDS:
            return _WORDS[text]
        if (target := re.fullmatch(f"=?{_NUMBER}", text)) and math.isfinite(float(target[1])):
            return float(target[1])
        ends = _ends(text)
    if len(ends) != 2 or not all(end is None or is_number(end) for end in ends):
        raise InputError(
            f'The goal of “{name}” must be "max", "min", "learn", a target such as 7, or limits '
            f'such as "<= 800" or "6 to 8", not {given!r:.80}.'
        )
    low, high = ends
    return Within(-math.inf if low is None else low, math.inf if high is None else high)


def _ends(text: str) -> list[float | None]:
    between = f"{_NUMBER}to{_NUMBER}", rf"{_AT_LEAST}(?:,|and)?\s*{_AT_MOST}"
    for pattern in (*between, f"{_AT_LEAST}()", f"(){_AT_MOST}"):
        if found := re.fullmatch(pattern, text):
            return [float(end) if end else None for end in found.groups()]
    return []
