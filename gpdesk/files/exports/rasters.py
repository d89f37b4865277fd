"""Writes a map for a GIS, as GeoTIFF (OGC 19-008r4) or as an ESRI ASCII grid."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import Progress, checkpoint, unwatched
from gpdesk.files import atomic
from gpdesk.files.exports.suffixes import ESRI_ASCII
from gpdesk.gp.fit import Fit
from gpdesk.scene.raster import TILE, Raster

_PIXEL_SCALE, _TIE_POINT, _GEO_KEYS = 33550, 33922, 34735  # the numbers of TIFF tags
_GDAL_METADATA, _GDAL_NODATA = 42112, 42113
_MODEL_TYPE, _RASTER_TYPE, _GEOGRAPHIC_CRS, _PROJECTED_CRS = 1024, 1025, 2048, 3072


def save_raster(path: Path, raster: Raster, fit: Fit, progress: Progress = unwatched) -> None:
    survey, as_text = raster.scene.survey, path.suffix.lower() in ESRI_ASCII
    names = (survey.ascii_layer or "estimate",) if as_text else survey.bands
    titles = [layer.title for layer in raster.layers(fit, names, raster.ground.bounds)]
    tiles, kind = raster.tiles(fit, names, progress), _precision(fit.data.y)
    with atomic.replacing(path) as stream:
        if as_text:
            _write_ascii(stream, raster, tiles, kind)
        else:
            _write_geotiff(stream, raster, tiles, kind, titles)
        checkpoint()


def _precision(y: Array) -> type[np.floating]:
    """Single precision, unless y is extreme or varies only in its later digits, as gravity does."""
    size = np.abs(y).max(initial=0)
    return np.float32 if 1e-20 < size < 1e20 and np.ptp(y) > size / 1000 else np.float64


def _write_geotiff(
    stream: BinaryIO,
    raster: Raster,
    tiles: Iterator[Array],
    kind: type[np.floating],
    titles: Sequence[str],
) -> None:
    import tifffile

    # GDAL unescapes an item once more after it has parsed the XML.
    item = '<Item name="DESCRIPTION" sample="{}" role="description">{}</Item>'
    items = (item.format(i, escape(escape(title, False))) for i, title in enumerate(titles))
    names = f"<GDALMetadata>{''.join(items)}</GDALMetadata>".encode(errors="replace")
    tags: list[Any] = [
        (_PIXEL_SCALE, "d", 3, (raster.cell, raster.cell, 0)),
        (_TIE_POINT, "d", 6, (0, 0, 0, raster.west, raster.north, 0)),
        (_GDAL_METADATA, "s", 0, names),
        (_GDAL_NODATA, "s", 0, "nan"),
    ]
    if raster.epsg:
        model, crs = (
            (2, _GEOGRAPHIC_CRS) if raster.ground.coordinates.lonlat else (1, _PROJECTED_CRS)
        )
        keys = {_MODEL_TYPE: model, _RASTER_TYPE: 1, crs: raster.epsg}  # A pixel is an area.
        entries = [word for key, value in keys.items() for word in (key, 0, 1, value)]
        tags.append((_GEO_KEYS, "H", 4 + len(entries), (1, 1, 0, len(keys), *entries)))
    tifffile.imwrite(
        stream,
        (tile.astype(kind) for tile in tiles),
        shape=(raster.rows, raster.columns, len(titles)),
        dtype=kind,
        tile=(TILE, TILE),
        photometric="minisblack",
        planarconfig="contig",
        compression="zlib",
        metadata=None,
        software="gpdesk",
        extratags=tags,
        maxworkers=1,
    )


def _write_ascii(
    stream: BinaryIO, raster: Raster, tiles: Iterator[Array], kind: type[np.floating]
) -> None:
    across = range(0, raster.columns, TILE)
    strips = [np.hstack([next(tiles)[..., 0] for _ in across]) for _ in range(0, raster.rows, TILE)]
    # The usual mark for no data is a real depth in the ocean.
    lowest = min(np.nanmin(strip, initial=0) for strip in strips)
    no_data = -9999 if lowest > -9998 else float(f"{10 * lowest:.0e}")
    header = {"ncols": raster.columns, "nrows": raster.rows, "xllcorner": raster.west}
    header |= {"yllcorner": raster.south, "cellsize": raster.cell, "NODATA_value": no_data}
    stream.write("".join(f"{key} {value:.15g}\n" for key, value in header.items()).encode())
    line = " ".join([f"%.{np.finfo(kind).precision + 1}g"] * raster.columns) + "\n"
    for row in (row for strip in strips for row in strip):
        checkpoint()
        stream.write((line % tuple(np.where(np.isfinite(row), row, no_data).tolist())).encode())
