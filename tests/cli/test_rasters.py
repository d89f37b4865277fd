"""Rasters from the command, as GDAL's own tools read them."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from gpdesk import cli
from gpdesk.cancel import Cancelled, cancel_when
from gpdesk.files.exports.rasters import save_raster
from gpdesk.files.projects import project
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.raster import Raster
from gpdesk.scene.trained import recipe_of
from tests.files.test_boundary import box, polygon

needs_gdal = pytest.mark.skipif(not shutil.which("gdalinfo"), reason="needs GDAL's tools")
FIELD = "field.csv --x north --x east --y 3 --kernel linear(amplitude=0.1) --noise 0.01"
FIJI = "fiji.csv --x 1 --x 2 --y 3 --lonlat --kernel matern52"


def slope(east, north):
    return (east - 1000) / 10 + (north - 5000)


@pytest.fixture(autouse=True)
def surveys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    u, v = np.random.default_rng(0).uniform(size=(2, 60))
    east, north, lon = 1000 + 600 * u, 5000 + 100 * v, 177 + 6 * u
    for name, header, columns in (
        ("field.csv", "north,east,Zn<&>ä", (north, east, slope(east, north))),
        ("fiji.csv", "a,b,rain", ((lon + 180) % 360 - 180, 4 * v - 19, lon - 180 + 4 * v)),
    ):
        np.savetxt(
            name, np.transpose(columns), "%.6f", ",", header=header, comments="", encoding="utf-8"
        )
    fence = polygon(box(1000, 5000, 1600, 5100), box(1100, 5010, 1200, 5030))
    Path("fence.json").write_text(json.dumps(fence))


def fit(line, status=0):
    assert cli.run(["fit", *line.split()]) == status


def gdal(*command):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", check=True
    )
    assert not done.stderr
    return done.stdout


def info(name):
    return json.loads(gdal("gdalinfo", "-json", name))


def at(name, east, north):
    return np.array(
        gdal("gdallocationinfo", "-valonly", "-geoloc", name, east, north).split(), float
    )


@needs_gdal
@pytest.mark.parametrize("name", ["map.tif", "map.asc"])
def test_each_cell_is_in_its_place_and_the_boundary_clips_it(name):
    fit(f"{FIELD} --boundary fence.json --cell 1 --extent 990 4500 1610 5110 --out {name}")
    found = info(name)
    assert (found["size"], found["geoTransform"]) == ([620, 610], [990, 1, 0, 5110, 0, -1])
    assert "coordinateSystem" not in found or name == "map.tif"
    for place in (1000.5, 5099.5), (1599.5, 5000.5), (1300.5, 5020.5):
        assert at(name, *place)[0] == pytest.approx(slope(*place), abs=0.01)
    for place in (999.5, 5050), (1150, 5020), (1605, 4510):
        assert_allclose(at(name, *place), float(found["bands"][0]["noDataValue"]))


@needs_gdal
def test_a_geotiff_has_named_bands_and_its_projection():
    fit(f"{FIELD} --cell 20 --epsg EPSG:28992 --threshold 81 --quantile 0.9 --out map.tif")
    assert gdal("gdalsrsinfo", "-o", "epsg", "map.tif").strip() == "EPSG:28992"
    assert [band["description"] for band in info("map.tif")["bands"]] == [
        "Predicted Zn<&>ä",
        "Uncertainty (1 sd)",
        "Chance that Zn<&>ä is above 81",
        "90% quantile of Zn<&>ä",
    ]
    estimate, sd, chance, quantile = at("map.tif", 1310, 5050)
    assert chance == pytest.approx(norm.sf(81, estimate, sd), abs=0.02)
    assert quantile == pytest.approx(norm.ppf(0.9, estimate, sd), abs=0.05 * sd)
    fit(f"{FIELD} --cell 20 --layer sd --out map.asc")
    assert at("map.asc", 1310, 5050) == pytest.approx([sd], rel=1e-5)


@needs_gdal
@pytest.mark.parametrize(("option", "code"), [("", 4326), ("--epsg 7844", 7844)])
def test_degrees_are_geographic_and_run_on_past_the_date_line(option, code):
    fit(f"{FIJI} --cell 0.5 --extent 177 -19 -177 -15 {option} --out map.tif")
    assert gdal("gdalsrsinfo", "-o", "epsg", "map.tif").strip() == f"EPSG:{code}"
    assert info("map.tif")["geoTransform"] == [177, 0.5, 0, -15, 0, -0.5]
    assert at("map.tif", 181.25, -17.25)[0] == pytest.approx(1.25 + 1.75, abs=0.1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{FIELD} --cell 0.01", "limit is 25,000,000 cells"),
        (f"{FIELD} --cell 1e-320", "too small"),
        (f"{FIELD} --cell 0", "above 0"),
        (f"{FIELD} --extent 5000 1000 5100 1600", "misses the map"),
        (f"{FIELD} --extent 1600 5000 1000 nan", "west to east"),
        (f"{FIELD} --epsg 4326", "converts nothing"),
        (f"{FIELD} --layer chance", "needs a limit"),
        (f"{FIJI} --extent 170 -95 180 0", "beyond 90"),
        ("fiji.csv --x 1 --x 2 --y 3", "needs a map"),
    ],
)
def test_a_bad_request_is_refused_before_any_fitting(line, cause, capsys, monkeypatch):
    monkeypatch.setattr("gpdesk.cli.fit.fitted", None)
    fit(f"{line} --out map.tif", 2)
    assert cause in capsys.readouterr().err


def test_an_area_is_summed_inside_the_boundary(capsys):
    line = f"{FIELD} --boundary fence.json --area --threshold 110"
    fit(f"{line} --out area.csv")
    table = pd.read_csv("area.csv", index_col="quantity")
    total = 60_000 * slope(1300, 5050) - 2000 * slope(1150, 5020)
    # The plane is above the limit in a triangle at the north-east corner.
    assert_allclose(table.value, [58_000, total / 58_000, total, 500 * 50 / 2], rtol=0.02)
    fit(f"{line} --json")
    records = pd.DataFrame(json.loads(capsys.readouterr().out)["area"])
    assert_allclose(records.set_index("quantity"), table)


def test_predictions_stay_on_the_survey_and_on_the_globe(capsys):
    fit(f"{FIJI} --grid 5 --out grid.csv")
    longitudes = pd.read_csv("grid.csv").a.unique()
    assert_allclose(longitudes, [177, 178.5, longitudes[2], -178.5, -177], atol=0.2)
    Path("swapped.csv").write_text("a,b\n-17,178\n")
    fit(f"{FIJI} --at swapped.csv", 2)
    assert "beyond 90" in capsys.readouterr().err


def test_a_raster_all_round_the_globe_has_no_gap():
    lon, lat = np.meshgrid(np.arange(-170, 181, 50), [78, 86])
    pd.DataFrame({"a": lon.flat, "b": lat.flat, "c": np.sin(lon).flat}).to_csv("fiji.csv", index=0)
    Path("cap.json").write_text(json.dumps(polygon(box(-180, 80, 180, 90))))
    for boundary in "", "--boundary cap.json":
        fit(f"{FIJI} {boundary} --cell 0.4 --out cap.asc")
        assert "ncols 900\n" in (text := Path("cap.asc").read_text())
        assert "xllcorner -180\n" in text
        assert (np.loadtxt("cap.asc", skiprows=6)[:25] > -9999).all()


@pytest.mark.parametrize(("shift", "kept"), [(1, True), (900, False)])
def test_a_boundary_goes_with_a_project_only_to_the_same_ground(shift, kept):
    fit(f"{FIELD} --boundary fence.json --out old.gpdesk")
    (pd.read_csv("field.csv") + shift).to_csv("next.csv", index=False)
    fit("next.csv --like old.gpdesk --out new.gpdesk")
    assert bool(project.load(Path("new.gpdesk")).scene.survey.boundary) == kept


@pytest.mark.parametrize("name", ["map.tif", "map.asc"])
def test_cancelling_leaves_the_old_file(name, tmp_path):
    fit(f"{FIELD} --cell 1 --out kept.gpdesk")
    saved, reports = project.load(Path("kept.gpdesk")), []
    Path(name).write_text("old")
    found, before = fit_of(recipe_of(saved.scene, saved.trained)), set(tmp_path.iterdir())
    with cancel_when(lambda: len(reports) > 1), pytest.raises(Cancelled):
        save_raster(Path(name), Raster.of(saved.scene), found, reports.append)
    assert (Path(name).read_text(), set(tmp_path.iterdir())) == ("old", before)
