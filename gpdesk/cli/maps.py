"""The options of `gpdesk fit` for maps."""

from argparse import Namespace
from math import isfinite

from gpdesk.cli.output import note
from gpdesk.errors import InputError
from gpdesk.files.boundary import read_boundary
from gpdesk.files.exports.suffixes import ESRI_ASCII, RASTER_FORMATS
from gpdesk.scene.edits.survey import with_survey
from gpdesk.scene.raster import Raster, read_epsg
from gpdesk.scene.scene import Scene

_OF_RASTERS = "cell", "extent", "epsg", "layer", "quantile"


def with_map(scene: Scene, options: Namespace, suffix: str | None) -> Scene:
    """The scene keeps the options, so that a figure, a report or a project has them too."""
    names = "area", "boundary", "threshold", *_OF_RASTERS
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    if given and not scene.measurements.coordinates:
        raise InputError(
            f"--{next(iter(given))} needs a map. --lonlat or --no-lonlat makes the first two "
            "--x its coordinates."
        )
    given.pop("area", None)  # It asks a question, and sets nothing.
    if suffix not in (*RASTER_FORMATS, ".gpdesk") and (odd := given.keys() & set(_OF_RASTERS)):
        raise InputError(f"--{min(odd)} needs an --out that ends in .tif or .asc.")
    if not 0 < given.get("quantile", 0.5) < 1:
        raise InputError("--quantile must lie between 0 and 1, as 0.9 does.")
    if not isfinite(given.get("threshold", 0)):
        raise InputError("--threshold must be a finite number.")
    if options.boundary:
        given["boundary"] = read_boundary(options.boundary, scene.measurements)
    if options.extent:
        given["extent"] = tuple(options.extent)
    if options.epsg is not None:
        given["epsg"] = read_epsg(options.epsg)
    asked = {"chance": "threshold", "quantile": "quantile"}
    bands = [layer for layer, name in asked.items() if name in given]
    if layer := given.pop("layer", None):
        given["ascii_layer"] = layer
        bands.append(layer)
    scene = with_survey(scene, bands=tuple(dict.fromkeys([*scene.survey.bands, *bands])), **given)
    if layer == "chance" and scene.survey.threshold is None:
        raise InputError("--layer chance needs a limit. Give it with --threshold.")
    if suffix in RASTER_FORMATS and len(scene.responses) > 1:
        raise InputError("A raster holds one response. Choose it with --y.")
    if suffix in RASTER_FORMATS or given.keys() & set(_OF_RASTERS):
        note(f"The raster has {Raster.of(scene).sentence}")
    if suffix in ESRI_ASCII and options.epsg:
        note("An ESRI ASCII grid has no place for an EPSG code. A .tif keeps it.")
    return scene
