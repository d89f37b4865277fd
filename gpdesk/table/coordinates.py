"""Which two inputs are the coordinates of a map, judged by their names and values."""

import re
from collections.abc import Mapping
from itertools import product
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
_BEYOND_DOUBT = {"lon", "lng", "longitude", "latitude", "easting", "northing"}
_OF_PLACES = {
    *("site", "sample", "station", "point", "plot", "well", "collar", "location", "loc", "centre"),
    *("center", "centroid", "coord", "coords", "coordinate", "position", "pos", "grid", "map"),
    *("utm", "gps", "wgs", "wgs84", "nad83", "etrs89", "decimal", "dec", "dd", "deg", "degrees"),
    *("e", "n", "s", "w", "m", "km", "cm", "mm", "ft", "in"),
}
_LONGEST_STRIP = 30.0  # x and y whose ranges differ by more than this factor share no unit


def named_pair(names: Mapping[int, str]) -> Coordinates | None:
    """The two columns that are named like coordinates, such as "Site_Lat" or "X (m)".

    Any other word makes "heat flux x" or "lat. force" a component. It is allowed only if both names
    have it, and one is beyond doubt, as in "pickup_lng" and "pickup_lat".
    """
    words = {j: _words(name) - _OF_PLACES for j, name in names.items()}
    if {"south"} in words.values() or {"west"} in words.values():  # These are regions.
        words = {j: own for j, own in words.items() if not own & {"east", "north"}}
    for lonlat, (across, up) in (True, (_LONGITUDE, _LATITUDE)), (False, (_EAST, _NORTH)):
        east, north = ([j for j in words if words[j] & known] for known in (across, up))
        for i, j in product(east, north):
            more = words[i] - across
            if more == words[j] - up and (not more or (words[i] | words[j]) & _BEYOND_DOUBT):
                return Coordinates(i, j, lonlat)
    return None


def is_generic(name: str) -> bool:
    """Whether it is only "x", "y", "east" or "north", which often name other things than places."""
    return name.lower() in ("x", "y", "east", "north")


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
    name = re.sub(r"(?i)utm[ _.]?([en])\b", lambda found: f" utm{found[1].lower()}", name)
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])", name)}


def _ends(values: Array) -> Array:
    ends = [each.reduce(values, initial=np.nan) for each in (np.fmin, np.fmax)]
    return np.nan_to_num(ends)
