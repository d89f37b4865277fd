"""Which of two labels means yes."""

from collections.abc import Collection
from typing import Any

from gpdesk.errors import InputError
from gpdesk.text import in_words

# Words that name the event of interest, and words that name its absence.
_YES = (
    "yes y true t pos positive + success pass passed good ok present detected case event dead died "
    "ja oui si sí sim"
)
_NO = "no n false f neg negative - failure fail failed bad absent none control alive nein non não"
_SHOWN = 4


def no_and_yes(labels: Collection[Any], name: str) -> tuple[Any, Any]:
    """Unless their words tell, the later in the alphabet is yes. A lone label gets a partner."""
    ranked = sorted(labels, key=lambda label: (_leaning(label), isinstance(label, str), label))
    if len(ranked) > 2:
        listed = [f"“{label}”" for label in ranked[:_SHOWN]] + ["more"] * (len(ranked) > _SHOWN)
        raise InputError(
            f"{name} has {len(ranked):,} labels: {in_words(listed)}. A yes or no needs two."
        )
    if len(ranked) == 2:
        return ranked[0], ranked[1]
    (only,) = ranked
    return (only, f"not {only}") if _leaning(only) < 0 else (f"not {only}", only)


def _leaning(label: Any) -> int:
    word = str(label).strip().casefold()
    negated = word.startswith(("not ", "no ", "non", "un"))
    return -1 if negated or word in _NO.split() else int(word in _YES.split())
