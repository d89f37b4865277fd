"""The grid of square cells on which a map is exported, and the map's layers on it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import Progress, checkpoint, unwatched
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.frames.map_layers import MapLayer, map_layer
from gpdesk.scene.ground import Ground, ground_of
from gpdesk.scene.scene import Scene
from gpdesk.scene.survey import LayerName, Survey
from gpdesk.text import figure

MAX_CELLS, MAX_SIDE = 25_000_000, 50_000
TILE = 512  # cells along the side of a batch. Compact batches are the quickest to predict.
_USUAL_SIDE = 250  # The default cell gives at least so many along the side that is really longer.
_SLACK = 1e-6  # of a cell, so that rounding adds no row
_WGS84 = 4326
_NO_CODE = "An EPSG code is a whole number from 1024 to 32766."
# Only a database could tell every code's kind. These are the ones that are often confused.
_IN_DEGREES = {_WGS84, 4258, 4269, 4283}
_IN_METRES = {3857, *range(25_000, 32_767)}


@dataclass(frozen=True, eq=False)
class Raster:
    """A cell holds the value at its centre. Rows run from the north, and columns from the west."""

    scene: Scene
    ground: Ground
    west: float
    south: float
    cell: float
    columns: int
    rows: int
    epsg: int | None

    @classmethod
    def of(cls, scene: Scene, ground: Ground | None = None) -> "Raster":
        """Check the request and lay out the cells, with no predicting. A `ground` is reused."""
        if (ground := ground or ground_of(scene)) is None:
            raise InputError("A raster needs a map, with two inputs as its coordinates.")
        survey, lonlat = scene.survey, ground.coordinates.lonlat
        west, south, east, north = survey.extent or ground.polygon.bounds.ravel().tolist()
        if lonlat and not survey.extent and east - west > 360 - _SLACK:
            west, east = -180, 180
        east += 360 * (lonlat and east < west)  # The extent crosses the date line.
        if not (0 < east - west < math.inf and 0 < north - south < math.inf):
            raise InputError("The extent must run from west to east, and from south to north.")
        if lonlat and (south < -90 or north > 90):
            raise InputError("The extent has a latitude beyond 90°.")
        low, high = ground.polygon.bounds
        shift = 360 * round((low[0] + high[0] - west - east) / 720) * lonlat
        if east + shift < low[0] or west + shift > high[0] or north < low[1] or south > high[1]:
            raise InputError("The extent misses the map. Give it as west, south, east, north.")
        longer = max(east - west, north - south)
        usual = max((east - west) * ground.aspect, north - south) / _USUAL_SIDE
        cell = _round_below(usual) if survey.cell is None else survey.cell
        if not 0 < cell < math.inf:
            raise InputError("The cell size must be above 0.")
        if longer > 1e9 * cell:
            raise InputError(f"Cells of {cell:g} are far too small for this extent.")
        if not survey.extent:  # Rasters with one cell size then line up with each other.
            steps = (math.floor(end / cell + _SLACK) for end in (west, south))
            west, south = (float(f"{count * cell:.15g}") for count in steps)
        columns, rows = (max(math.ceil(s / cell - _SLACK), 1) for s in (east - west, north - south))
        if columns * rows > MAX_CELLS or max(columns, rows) > MAX_SIDE:
            raise InputError(
                f"Cells of {cell:g} give {columns:,} × {rows:,}. The limit is {MAX_CELLS:,} "
                f"cells, and {MAX_SIDE:,} along a side."
            )
        return cls(scene, ground, west, south, cell, columns, rows, _epsg(survey, lonlat))

    @property
    def east(self) -> float:
        return self.west + self.columns * self.cell

    @property
    def north(self) -> float:
        return self.south + self.rows * self.cell

    @property
    def is_clipped(self) -> bool:
        """Without a boundary, an extent that was asked for is filled, even far from the data."""
        return bool(self.scene.survey.boundary or not self.scene.survey.extent)

    @property
    def sentence(self) -> str:
        outline = "boundary" if self.scene.survey.boundary else "outline of the points"
        size = f"{self.columns:,} columns × {self.rows:,} rows of size {figure(self.cell, 6)}"
        return f"{size}{f', with no data outside the {outline}' * self.is_clipped}."

    def layers(self, fit: Fit, names: Sequence[LayerName], places: Array) -> list[MapLayer]:
        found = fit.predict(self.ground.settings(places))
        return [map_layer(name, self.scene, fit.model.likelihood, found) for name in names]

    def tiles(
        self, fit: Fit, names: Sequence[LayerName], progress: Progress = unwatched
    ) -> Iterator[Array]:
        """Tiles (rows, columns, layers) in reading order. Cells without data hold NaN."""
        east = self.west + self.cell * (np.arange(self.columns) + 0.5)
        north = self.north - self.cell * (np.arange(self.rows) + 0.5)
        corners = [(i, j) for i in range(0, self.rows, TILE) for j in range(0, self.columns, TILE)]
        for done, (i, j) in enumerate(corners):
            checkpoint()
            progress(done / len(corners))
            centres = np.stack(np.meshgrid(east[j : j + TILE], north[i : i + TILE]), axis=-1)
            places = self.ground.unwrapped(centres.reshape(-1, 2))
            inside = self.ground.inside(places) if self.is_clipped else slice(None)
            values = np.full((len(places), len(names)), np.nan)
            if len(places := places[inside]):
                values[inside] = np.transpose([a.values for a in self.layers(fit, names, places)])
            yield values.reshape(*centres.shape[:2], -1)


def read_epsg(text: str) -> int | None:
    if not (found := re.fullmatch(r"(?i)\s*(?:(?:epsg[: ]*)?(\d{1,9}))?\s*", text)):
        raise InputError(_NO_CODE)
    return int(found[1]) if found[1] else None


def _round_below(size: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is at most the size."""
    digits, power = f"{size:e}".split("e")
    return float(f"{max(n for n in (1, 2, 5) if n <= float(digits))}e{power}")


def _epsg(survey: Survey, lonlat: bool) -> int | None:
    if (code := survey.epsg) is None:
        return _WGS84 if lonlat else None
    if not 1024 <= code <= 32_766:
        raise InputError(_NO_CODE)
    if code in (_IN_METRES if lonlat else _IN_DEGREES):
        kinds = "a projected grid", "longitude and latitude"
        raise InputError(
            f"EPSG:{code} is for {kinds[not lonlat]}, but the coordinates are taken as "
            f"{kinds[lonlat]}. The code only labels them, and converts nothing."
        )
    return code
