import numpy as np
from numpy.testing import assert_allclose

ITEM = "Export raster for a GIS…"


def test_the_dialog_sizes_a_raster_and_the_project_keeps_its_choices(user, tmp_path):
    places = np.random.default_rng(0).uniform(0, 100, (20, 2))
    rows = (f"{east},{north},{east - north}" for east, north in places)
    (path := tmp_path / "field.csv").write_text("\n".join(["easting,northing,clay", *rows]))
    user.drop(path)
    user.click("Open")
    user.menu("File", ITEM)
    user.choose("Format", "ESRI ASCII of the estimate")
    for name, text in {"West": "40", "South": "30", "East": "70", "North": "50"}.items():
        user.fill(name, text, then="Tab")
    user.fill("Cell size", "0.001")
    assert "30,000 × 20,000. The limit" in user.front.problem.text()
    user.fill("Cell size", "10", then="Tab")
    assert user.front.problem.text().startswith("3 columns × 2 rows")
    with user.naming(tmp_path / "map.asc"):
        user.click("OK")
    assert_allclose(
        np.loadtxt(tmp_path / "map.asc", skiprows=6), [[0, 10, 20], [10, 20, 30]], atol=0.5
    )
    assert (user.scene.survey.cell, user.scene.survey.extent) == (10, (40, 30, 70, 50))
    user.press("Ctrl+Z")
    assert user.scene.survey.cell is None
