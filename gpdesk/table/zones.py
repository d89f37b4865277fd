"""Time zones: the link between the local clock, on which dates are kept, and instants.

Both are in seconds since 1970-01-01 00:00. A clock time is its instant plus the zone's offset.
"""

import json
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint

_HOUR, _DAY = 3600, 86_400
_RULED = -2.2e9, 2.2e11  # Rules are looked up from 1900 to about 8900, and hold steady outside.
# Offsets that change sooner or further than this come from several places, and not from one clock.
_LEAST_STAY, _WIDEST_CHANGE = 7 * _DAY, _HOUR
# One zone for each common rule of summer time. The first that agrees with a file is taken.
_RULES = (
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "Atlantic/Azores", "Europe/Chisinau"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Anchorage", "America/Halifax", "America/St_Johns", "America/Havana"),
    *("America/Mexico_City", "America/Santiago", "America/Sao_Paulo", "America/Asuncion"),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland", "Europe/Moscow"),
    *("Asia/Jerusalem", "Asia/Beirut", "Asia/Tehran", "Africa/Cairo", "Africa/Casablanca"),
)


@dataclass(frozen=True)
class Zone:
    """What a column's offsets show of its zone. `Column.zone` holds it as text."""

    offsets: tuple[int, ...] = (0,)  # seconds east of UTC, before and after each change
    changes: tuple[float, ...] = ()  # the first instant that was seen with each new offset
    name: str = ""  # a zone whose rules give the same offsets, and so tell the future ones
    # In the repeated hour of autumn, the rows with one clock time are taken to alternate between
    # its first and its second passing. These are the exceptions, as (clock time, which such row).
    swapped: tuple[tuple[float, int], ...] = ()

    @classmethod
    def of(cls, instants: Array, offsets: Array) -> "Zone":
        """The zone in which the instants had these offsets, or UTC if no one clock did."""
        known = np.isfinite(instants)
        instants, offsets = instants[known], offsets[known]
        if not offsets.size or not np.ptp(offsets):
            return cls((int(offsets[0]) if offsets.size else 0,))
        order = np.argsort(instants, kind="stable")
        firsts = np.flatnonzero(np.diff(offsets[order], prepend=np.nan))
        starts = order[firsts]
        if np.ptp(offsets) > _WIDEST_CHANGE or (np.diff(instants[starts[1:]]) < _LEAST_STAY).any():
            return cls()
        zone = cls(tuple(map(int, offsets[starts])), tuple(instants[starts[1:]].tolist()))
        edges = order[np.concatenate([firsts, firsts - 1])]
        for named in (replace(zone, name=name) for name in _RULES):
            checkpoint()
            if named.rules and all(
                (named.offsets_at(instants[rows]) == offsets[rows]).all() for rows in (edges, order)
            ):
                return named.holding(instants)
        return zone.holding(instants)

    def holding(self, instants: Array) -> "Zone":
        """The zone for a column of these instants, which it can get back from their clock times."""
        zone, clock = replace(self, swapped=()), self.clock(instants)
        rows, turns = _turns(clock, zone.occurrences(clock) == 2)
        wrong = (zone.offsets_of(clock) != zone.offsets_at(instants))[rows]
        swapped = zip(clock[rows][wrong].tolist(), turns[wrong].tolist(), strict=True)
        return replace(zone, swapped=tuple(swapped))

    @staticmethod
    @lru_cache(maxsize=16)
    def parse(text: str) -> "Zone":
        """No text means UTC. Raises `ValueError` or `TypeError` if the text is damaged."""
        offsets, changes, name, swapped = json.loads(text or Zone().text)
        steady = len(offsets) == len(changes) + 1 and all(abs(each) < 5 * _DAY for each in offsets)
        if not steady or name not in ("", *_RULES):
            raise ValueError("not a zone")
        pairs = tuple((float(clock), int(turn)) for clock, turn in swapped)
        return Zone(tuple(map(int, offsets)), tuple(map(float, changes)), name, pairs)

    @property
    def text(self) -> str:
        return json.dumps(astuple(self))

    @property
    def is_utc(self) -> bool:
        return self.offsets == (0,)

    @property
    def rules(self) -> ZoneInfo | None:
        """None also on a computer that has no database of zones."""
        with suppress(ZoneInfoNotFoundError):
            return ZoneInfo(self.name) if self.name else None
        return None

    def offsets_at(self, instants: Array) -> Array:
        """Without rules, the first and the last offset hold beyond the changes that were seen."""
        if (rules := self.rules) is None:
            return np.array(self.offsets, float)[np.searchsorted(self.changes, instants, "right")]
        import pandas as pd

        whole = np.floor(np.clip(np.nan_to_num(instants), *_RULED)).astype(np.int64)
        local = pd.DatetimeIndex(whole.astype("M8[s]"), tz="UTC").tz_convert(rules)
        seconds = local.tz_localize(None).to_numpy("M8[s]").astype(np.int64) - whole
        return np.asarray(60 * np.rint(seconds / 60))  # An offset is written in whole minutes.

    def clock(self, instants: Array) -> Array:
        return instants + self.offsets_at(instants)

    def instants(self, clock: Array) -> Array:
        """Give a whole column, since the order of its rows tells the repeated hour apart."""
        return clock - self.offsets_of(clock)

    def offsets_of(self, clock: Array) -> Array:
        """The offset of each time in a column. The skipped hour of spring has the earlier one."""
        (before, early), (after, late) = self._readings(clock)
        second = late & ~early
        rows, turns = _turns(clock, early & late & (before != after))
        swapped, pairs = set(self.swapped), zip(clock[rows].tolist(), turns.tolist(), strict=True)
        second[rows] = [(pair[1] % 2 == 1) != (pair in swapped) for pair in pairs]
        return np.where(second, after, before)

    def occurrences(self, clock: Array) -> Indices:
        """How often the clock shows each time: once, but never in spring or twice in autumn."""
        (before, early), (after, late) = self._readings(clock)
        return np.asarray(early.astype(np.intp) + (late & (before != after)))

    def _readings(self, clock: Array) -> list[tuple[Array, Mask]]:
        """The offsets of the day before and the day after, and where each suits the clock time."""
        nearby = (self.offsets_at(clock + shift) for shift in (-_DAY, _DAY))
        return [(offsets, self.offsets_at(clock - offsets) == offsets) for offsets in nearby]


def _turns(clock: Array, wanted: Mask) -> tuple[Indices, Indices]:
    """The wanted rows, and for each the number of earlier ones with the same clock time."""
    rows = np.flatnonzero(wanted)
    rows = rows[np.argsort(clock[rows], kind="stable")]
    return rows, np.arange(len(rows)) - np.searchsorted(clock[rows], clock[rows])
