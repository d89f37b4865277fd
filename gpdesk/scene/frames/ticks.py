"""Round numbers for contours, colour bars and logarithmic axes."""

import math


def round_step(low: float, high: float, most: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that spans the ends in at most so many steps."""
    least = (high - low) / most
    power = 10.0 ** math.floor(math.log10(least))
    return next((power * digit for digit in (1, 2, 5) if power * digit >= least), power * 10)


def round_numbers(low: float, high: float, most: float) -> list[float]:
    """The multiples of a round step between two ends."""
    step = round_step(low, high, most)
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]


def round_magnitudes(low: float, high: float, most: float) -> list[float]:
    """Round numbers for a log axis. `low` and `high` are logarithms to base 10."""
    if high - low < 1:
        even = round_numbers(10**low, 10**high, max(2, int(most / 1.5)))
        if len(even) > 1 or high - low < 0.5:
            return even
    stride = math.ceil((high - low) / max(most, 1))
    room, short = most / (high - low), high - low < 2.5  # a short axis may hold only one power
    digits = (1, 2, 5) if room > 3 else (1, 3) if short and room > 1.1 else (1,)
    powers = range(math.floor(low / stride) * stride, math.ceil(high) + 1, stride)
    # A double cannot be much larger or smaller than this.
    low, high = max(low, -300), min(high, 300)
    return [d * 10.0**p for p in powers for d in digits if low <= p + math.log10(d) <= high]


def round_values(low: float, high: float, most: int, *, log: bool) -> list[float]:
    if log:
        return round_magnitudes(math.log10(low), math.log10(high), most)
    return round_numbers(low, high, most)
