"""How long reading and writing say how far they have come."""

from collections.abc import Callable

Progress = Callable[[float], None]  # is told the share of the work that is done


def unwatched(_share: float) -> None:
    pass
