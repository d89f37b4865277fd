"""What a format means beyond its stored values: NetCDF, merged cells, clocks, encodings, JSON."""

import datetime as dt
import io
import json
import zipfile

import h5py
import numpy as np
import pytest
import xlsxwriter
from scipy.io import netcdf_file

from gpdesk.errors import InputError
from gpdesk.files.reading.formats.decoding import ENCODINGS, EncodingError


def classic(**variables):
    """Each variable is its dimensions, its values and its attributes."""
    stream = io.BytesIO()
    with netcdf_file(stream, "w") as file:
        for name, (dimensions, values, attributes) in variables.items():
            for dimension, size in zip(dimensions.split(), values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, size)
            variable = file.createVariable(name, values.dtype, dimensions.split())
            variable[:] = values
            for key, value in attributes.items():
                setattr(variable, key, value)
        file.flush()
        return stream.getvalue()


def version_4(**variables):
    stream = io.BytesIO()
    with h5py.File(stream, "w", track_order=True) as file:
        for name, (_, values, attributes) in variables.items():
            file[name] = values
            file[name].attrs.update(attributes)
        for name, (dimensions, values, _) in variables.items():
            for axis, dimension in enumerate(dimensions.split()):
                if dimension not in file:
                    file[dimension] = np.zeros(values.shape[axis])
                    bare = "This is a netCDF dimension but not a netCDF variable.   3"
                    file[dimension].make_scale(bare)
                if not file[dimension].is_scale:
                    file[dimension].make_scale(dimension)
                if dimension != name:
                    file[name].dims[axis].attach_scale(file[dimension])
    return stream.getvalue()


@pytest.fixture(params=[classic, version_4])
def netcdf(request):
    return request.param


def test_packed_values_are_unpacked_and_get_their_units_and_dates(netcdf, reading, printed):
    packing = {"scale_factor": np.float32(0.01), "add_offset": np.float32(250), "units": "K"}
    codes = {"_FillValue": np.int16(-1), "missing_value": np.int16(-2)}
    content = netcdf(
        air=("time", np.array([3000, -1, -2, 25], "i2"), packing | codes),
        time=("time", np.arange(4.0) * 12, {"units": "hours since 2019-12-31 06:00 -6:00"}),
    )
    assert printed(reading(content)) == (
        "time,air (K)|2019-12-31T12:00:00,280|2020-01-01T00:00:00,|"
        "2020-01-01T12:00:00,|2020-01-02T00:00:00,250.25"
    )
    with pytest.raises(InputError, match="cut short"):
        reading(content[:-9])


@pytest.mark.parametrize(
    ("values", "attributes", "expected"),
    [
        (np.array([-56, 1], "i1"), {"_Unsigned": "true"}, [200, 1]),
        (np.array([-32767, 4], "i2"), {"scale_factor": 0.5}, [np.nan, 2]),
        (np.array([9.969209968386869e36, 4], "f4"), {}, [np.nan, 4]),
        (np.array([-99.9, 4], "f4"), {"missing_value": np.float64(-99.9)}, [np.nan, 4]),
        (np.array([-5, 4, 11], "i2"), {"valid_range": np.int16([0, 10])}, [np.nan, 4, np.nan]),
        (np.int16([0, 4]), {"add_offset": 200.0, "valid_range": np.float32([99, 300])}, [200, 204]),
    ],
    ids=["unsigned", "unwritten", "unwritten float", "wider code", "range", "unpacked range"],
)
def test_stored_values_are_read_as_they_are_meant(netcdf, values, attributes, expected, reading):
    (column,) = reading(netcdf(v=("n", values, attributes))).table.columns
    np.testing.assert_array_equal(column.values, expected)


@pytest.mark.parametrize(
    ("attributes", "counts", "expected"),
    [
        # The standard calendar is Julian before 1582, which moves this origin by two days.
        ({"units": "hours since 1-1-1 00:00:0.0"}, [17067072, 17067096], "t|1948-01-01|1948-01-02"),
        ({"units": "nanoseconds since 2001-02-03"}, [0, 864e11], "t|2001-02-03|2001-02-04"),
        ({"units": "months since 1960-01-01"}, [0, 1], "t (months since 1960-01-01)|0|1"),
        (
            {"units": "days since 2000-01-01", "calendar": "360_day"},
            [0, 59],
            '"t (days since 2000-01-01, 360_day calendar)"|0|59',
        ),
    ],
)
def test_only_real_times_become_dates(netcdf, attributes, counts, expected, reading, printed):
    assert printed(reading(netcdf(t=("t", np.array(counts, float), attributes)))) == expected


def test_a_grid_has_a_row_for_each_point(netcdf, reading, printed):
    content = netcdf(
        depth=("depth", np.array([5.0, 10]), {"bounds": "edges"}),
        edges=("depth side", np.array([[0.0, 7], [7, 12]]), {}),
        lat=("lat", np.array([50.0, 51]), {}),
        salt=("depth lat run", np.arange(4.0).reshape(2, 2, 1), {}),
        heat=("lat depth", np.array([[6.0, 8], [7, 9]]), {}),
    )
    table = reading(content).table
    assert {column.name: column.values.tolist() for column in table.columns} in (
        {"depth": [5, 5, 10, 10], "lat": [50, 51] * 2, "salt": [0, 1, 2, 3], "heat": [6, 7, 8, 9]},
        {"depth": [5, 10] * 2, "lat": [50, 50, 51, 51], "salt": [0, 2, 1, 3], "heat": [6, 8, 7, 9]},
    )


def test_dimensions_of_one_length_are_not_one_table(netcdf, reading, printed):
    names = np.array([list("ab"), list("cd")], "S1")
    content = netcdf(site=("n letter", names, {}), z=("m", np.array([1.0, 2]), {}))
    assert printed(reading(content, sheet="site")) == "site|ab|cd"
    assert printed(reading(content, sheet="z")) == "z|1|2"


def test_a_variable_that_ends_early_keeps_its_coordinates(reading, printed):
    content = version_4(t=("t", np.array([5.0, 6, 7]), {}), v=("t", np.array([1, 2]), {}))
    assert printed(reading(content)) == "t,v|5,1|6,2|7,"


def test_a_label_that_is_not_utf_8_does_not_stop_the_reading(netcdf, reading, printed):
    labels = np.array([[b"a", b"\xff"], [b"c", b"d"]])
    assert printed(reading(netcdf(site=("n letter", labels, {})))) == "site|a\ufffd|cd"


def workbook(fill, **options):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, options) as book:
        fill(book, book.add_worksheet())
    return stream.getvalue()


@pytest.mark.parametrize("groups", [2, 2000])
def test_a_merged_value_fills_its_rows_but_a_heading_stays_one(groups, reading):
    def fill(_, sheet):
        sheet.merge_range(1, 2, 2, 2, "dose")
        sheet.write_column(1, 3, ["growth", "mm", *range(3 * groups)])
        for group in range(groups):
            sheet.merge_range(3 + 3 * group, 2, 5 + 3 * group, 2, group / 2)

    dose, growth = reading(workbook(fill)).table.columns
    assert (dose.label, growth.label) == ("dose", "growth (mm)")
    assert dose.values.tolist() == [row // 3 / 2 for row in range(3 * groups)]


def test_a_merged_value_fills_its_rows_in_an_ods_workbook(reading, printed):
    cell = '<table:table-cell office:value-type="float" office:value="{}" {}/>'
    tall, covered = 'table:number-rows-spanned="2"', "<table:covered-table-cell/>"
    rows = [cell.format(1, "") + cell.format(5, tall), cell.format(2, "") + covered]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:spreadsheet {spaces}><table:table table:name="A">{table}</table:table>'
            "</office:spreadsheet>",
        )
    assert printed(reading(stream.getvalue())) == "column 1,column 2|1,5|2,5"


@pytest.mark.parametrize("date_1904", [False, True])
@pytest.mark.parametrize("hours", [range(22, 27), range(20, 900), range(900, 20, -1)], ids=str)
def test_times_that_pass_midnight_run_on(hours, date_1904, reading):
    def fill(book, sheet):
        sheet.write_row(0, 0, ["time", "level"])
        sheet.write_column(1, 0, [h / 24 for h in hours], book.add_format({"num_format": "h:mm"}))
        sheet.write_column(1, 1, hours)

    time, _ = reading(workbook(fill, date_1904=date_1904)).table.columns
    assert time.values.tolist() == [3600 * hour for hour in hours]


def test_dates_early_in_1900_stay_dates(reading, printed):
    def fill(book, sheet):
        days = [dt.date(1900, 1, 15), dt.date(1900, 2, 15)]
        sheet.write_column(0, 0, ["day", *days], book.add_format({"num_format": "yyyy-mm-dd"}))

    assert printed(reading(workbook(fill))) == "day|1900-01-15|1900-02-15"


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1250", "Prędkość"), ("cp1251", "Масса"), ("gbk", "压力"), ("Shift-JIS", "気圧、水")],
)
def test_a_named_encoding_is_used_unless_the_file_is_marked(encoding, name, reading, printed):
    for written in encoding, "utf-8-sig":
        content = f"t,{name}\n1,2\n3,4\n".encode(written)
        assert printed(reading(content, encoding=encoding)) == f"t,{name}|1,2|3,4"


def test_utf_16_without_a_mark_can_be_named(reading, printed):
    assert (
        printed(reading("t,Масса\n1,2\n".encode("utf-16-le"), encoding="utf-16")) == "t,Масса|1,2"
    )


def test_every_listed_encoding_exists(reading):
    for encoding in ENCODINGS:
        assert len(reading("x,y\n1,2\n".encode(encoding), encoding=encoding).table) == 1


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [(None, "not in UTF-8"), ("utf-8", "Line 2"), ("runic", "no encoding"), ("hex", "no encoding")],
)
def test_an_encoding_that_does_not_fit_is_named(encoding, cause, reading):
    with pytest.raises(EncodingError, match=cause):
        reading("x,y\n1,、\n".encode("cp932"), encoding=encoding)


RECORDS = [
    {"day": "2021-03-04", "at": {"depth (m)": 1.234}, "n": 950, "site": "a"},
    {"n": None, "day": "2021-03-05", "at": {"depth (m)": 2}},
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps({"source": "logger", "data": RECORDS}, indent=2),
        "".join(f"{json.dumps(record)}\r\n" for record in RECORDS),
    ],
    ids=["list", "wrapped", "lines"],
)
def test_json_records_are_rows(text, reading, printed):
    expected = "day,n,site,at.depth (m)|2021-03-04,950,a,1.234|2021-03-05,,,2"
    assert printed(reading(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [('[{"x": 1},\n{"x"', "line 2"), ('{"gain": 1}', "records"), ('{"a":' * 99_999, "nested")],
    ids=["cut", "settings", "deep"],
)
def test_other_json_is_refused_with_its_cause(text, cause, reading):
    with pytest.raises(InputError, match=cause):
        reading(text)
