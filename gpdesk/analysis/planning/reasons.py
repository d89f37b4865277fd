"""Why each run was suggested, and why there are not more, in plain words."""

from gpdesk.analysis.finding import figure
from gpdesk.analysis.planning.best import chance
from gpdesk.analysis.planning.request import Goal
from gpdesk.gp.prediction import Prediction

_NEAR = 0.1  # of the range, along every input
_WORDS = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"


def for_filling(first: bool, repeat: bool) -> str:
    if repeat:
        return "Repeats a measured setting, to show how much results scatter."
    return "Starts in the middle of the range." if first else "Fills a gap between the other runs."


def for_learning(prediction: Prediction, repeat: bool) -> str:
    doubt = f"the model is unsure by ±{figure(prediction.sd.item())} (1 sd)"
    if repeat:
        return f"Repeats a measured setting to average out noise: {doubt}."
    return f"Narrows the band the most overall: here {doubt}."


def for_improving(
    prediction: Prediction, goal: Goal, record: float | None, distance: float, repeat: bool
) -> str:
    """`record` is the best so far within the bounds, and `distance` is from its setting."""
    if repeat:
        return "Repeats a measured setting, since noise leaves it unclear which is best."
    if record is None:
        return "Promising, and nothing has been measured within these bounds yet."
    share = chance(prediction, record if isinstance(goal, str) else abs(record - goal), goal)
    percent = in_percent(share)
    if share >= 0.6:
        return f"Likely to beat the best so far ({percent} chance)."
    if distance < _NEAR:
        return f"Near the best so far, and may beat it ({percent} chance)."
    return f"Explores further afield, and may beat the best so far ({percent} chance)."


def shortfall(found: int, asked: int) -> str:
    number = _WORDS[found - 1] if 0 < found <= len(_WORDS) else str(found)
    left = f"only {number} remain{'s' * (found == 1)}" if found else "none remain"
    return (
        f"You asked for {asked} run{'s' * (asked > 1)}, but {left}: every other setting is "
        "measured or pending. Widen the bounds or use finer steps."
    )


def in_percent(share: float) -> str:
    """Of a chance, which is never called certain."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"
