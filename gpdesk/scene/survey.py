"""What the user has drawn on a map, and how it is shown and exported."""

from dataclasses import dataclass
from typing import Literal

from gpdesk.analysis.spatial.polygon import Polygon

LayerName = Literal["estimate", "sd", "chance", "quantile"]


@dataclass(frozen=True)
class Survey:
    """Places are (east, north). Longitudes lie within 360 degrees east of the map's own edge."""

    boundary: Polygon | None = None  # Nothing is drawn, exported or suggested outside it.
    area: Polygon | None = None  # for averages and totals; None means the boundary or the data's
    section: tuple[float, ...] = ()  # a line, as east, north, east, north, ...
    threshold: float | None = None  # the limit of y whose passing is mapped and measured
    quantile: float = 0.9
    fade: bool = True  # whether the map fades out where the data say little
    colour_low: float | None = None  # the ends of the colour bar of y; None is from the data
    colour_high: float | None = None
    cell: float | None = None  # of a raster; None suits the extent
    extent: tuple[float, ...] = ()  # of a raster: west, south, east, north; empty suits the map
    epsg: int | None = None
    bands: tuple[LayerName, ...] = ("estimate", "sd")  # of a GeoTIFF
    ascii_layer: LayerName | None = None  # the one layer of an ESRI ASCII grid, if that is chosen

    def __post_init__(self) -> None:
        line = len(self.section) % 2 == 0 and len(self.section) != 2
        if not (line and 0 < self.quantile < 1 and len(self.extent) in (0, 4) and self.bands[1:]):
            raise ValueError("The map's settings are out of range.")
