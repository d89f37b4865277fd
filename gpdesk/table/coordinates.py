"""Which two inputs are the coordinates of a map, judged by their names and values."""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import Coordinates

# What the user says of the inputs. "auto" leaves it to their names.
Surface = Literal["auto", "plane", "lonlat", "none"]
_LONGITUDE = {"lon", "long", "lng", "longitude"}
_LATITUDE = {"lat", "latitude"}
_EAST = {"x", "east", "easting", "eastings", "xcoord", "utmx", "utme", "rechtswert"}
_NORTH = {"y", "north", "northing", "northings", "ycoord", "utmy", "utmn", "hochwert"}
_LONGEST_STRIP = 30.0  # x and y whose ranges differ by more than this factor share no unit


def named_pair(names: Mapping[int, str]) -> Coordinates | None:
    """The two columns that are named like coordinates, such as "Site_Lat" or "X (m)"."""
    words = {j: _words(name) for j, name in names.items()}
    for lonlat, pair in (True, (_LONGITUDE, _LATITUDE)), (False, (_EAST, _NORTH)):
        east, north = ([j for j in words if words[j] & known] for known in pair)
        if len(east) == len(north) == 1 and east != north:
            return Coordinates(east[0], north[0], lonlat)
    return None


def coordinates_among(
    names: Mapping[int, str], values: Mapping[int, Array], surface: Surface = "auto"
) -> Coordinates | None:
    """`names` and `values` are those of the inputs that hold numbers, by the input's index."""
    found = named_pair(names)
    if surface == "none" or (surface == "auto" and found is None):
        return None
    if found is None:
        if len(values) < 2:
            raise InputError("A map needs two inputs of numbers as its coordinates.")
        first, second, *_ = values
        found = Coordinates(first, second)
    if surface != "auto":
        return Coordinates(*found.pair, surface == "lonlat")
    east, north = (_ends(values[j]) for j in found.pair)
    if found.lonlat:  # Metres are sometimes filed under these names.
        return Coordinates(*found.pair, bool(np.abs([east, north]).max(axis=1).min() <= 360))
    wide, high = np.ptp(east), np.ptp(north)
    return found if max(wide, high) <= _LONGEST_STRIP * min(wide, high) else None


def _words(name: str) -> set[str]:
    """A name's words, split at capitals too. "x2" is one word, as it is a factor and no place."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])", name)}


def _ends(values: Array) -> Array:
    ends = [each.reduce(values, initial=np.nan) for each in (np.fmin, np.fmax)]
    return np.nan_to_num(ends)
