"""What the user has drawn on a map, and how it is shown and exported."""

from dataclasses import dataclass, replace
from typing import Literal

from gpdesk.analysis.spatial.polygon import Polygon

LayerName = Literal["estimate", "sd", "chance", "quantile"]


@dataclass(frozen=True)
class ResultLevels:
    """The fields of `Survey` that are in the units of y, kept for a result that is not shown."""

    column: str
    threshold: float | None = None
    colour_low: float | None = None
    colour_high: float | None = None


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
    others: tuple[ResultLevels, ...] = ()

    def __post_init__(self) -> None:
        line = len(self.section) % 2 == 0 and len(self.section) != 2
        if not (line and 0 < self.quantile < 1 and len(self.extent) in (0, 4) and self.bands[1:]):
            raise ValueError("The map's settings are out of range.")

    def switched(self, old: str, new: str) -> "Survey":
        """For another result: the limit and the colours of one metal would not suit the next."""
        own = ResultLevels(old, self.threshold, self.colour_low, self.colour_high)
        if own == ResultLevels(old) and not self.others:
            return self
        every = {each.column: each for each in (*self.others, own)}
        shown = every.pop(new, ResultLevels(new))
        others = tuple(each for name, each in sorted(every.items()) if each != ResultLevels(name))
        colours = replace(self, colour_low=shown.colour_low, colour_high=shown.colour_high)
        return replace(colours, threshold=shown.threshold, others=others)
