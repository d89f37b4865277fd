"""A line that looks like data is a row, or else the reader warns that it is left out."""

import pytest

from tests.files.reading.test_formats import xlsx

NAMES = ["year", "low", "high"]
ROWS = [[1950 + i, 1.5 + i, 20.25 + i] for i in range(12)]
PLACES = {"top": [0], "top two": [0, 1], "middle": [5, 6], "bottom": [10, 11], "most": range(1, 9)}


def joined(separator):
    return lambda rows: "\n".join(separator.join(map(str, row)) for row in rows)


def lined_up(rows):
    return "\n".join("".join(f"{cell!s:>9}" for cell in row) for row in rows) + "\n"


WRITERS = {
    "commas": joined(","),
    "tabs": joined("\t"),
    "spaces": joined(" "),
    "lined up": lined_up,
    "workbook": lambda rows: xlsx(Data=rows),
}
MARKS = {
    "star": lambda year, low, high: [year, f"{low}*", high],
    "all flagged": lambda year, low, high: [f"{year}*", f"{low}#", f"{high}†"],
    "word": lambda *row: [*row, "draft"],
    "flag and word": lambda year, low, high: [year, f"{low}(e)", f"{high}*", "draft"],
    "remark": lambda *row: [*row, "mast", "moved", 30, "m"],
}


def numbers(result):
    columns = result.table.columns[:3]
    assert [column.name for column in columns] == NAMES
    return [list(row) for row in zip(*(column.values.tolist() for column in columns), strict=True)]


def changed(change, places, gap=()):
    rows = [NAMES]
    for i, row in enumerate(ROWS):
        rows += [*gap, change(*row)] if i in places else [row]
    return rows


@pytest.mark.parametrize("gap", [[], [[]]], ids=["close", "apart"])
@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("mark", MARKS)
def test_rows_with_flags_and_remarks_are_kept(mark, place, writer, gap, reading):
    result = reading(WRITERS[writer](changed(MARKS[mark], PLACES[place], gap)))
    assert numbers(result) == ROWS
    assert (result.sheets, result.warnings) == ((), ())


@pytest.mark.parametrize("gap", [[], [[]]], ids=["close", "apart"])
@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("place", ["top", "top two", "middle", "bottom"])
@pytest.mark.parametrize("remark", [[], ["draft"]], ids=["bare", "remark"])
@pytest.mark.parametrize("cell", ["1.5E", "<LOD", "broken"])
def test_a_row_with_a_damaged_cell_is_kept_and_asked_about(
    cell, remark, place, writer, gap, reading
):
    rows = changed(lambda year, _, high: [year, cell, high, *remark], PLACES[place], gap)
    result = reading(WRITERS[writer](rows))
    assert result.table.columns[2].values.tolist() == [row[2] for row in ROWS]
    assert [(ambiguity.columns, ambiguity.damage) for ambiguity in result.ambiguities] == [
        ((1,), True)
    ]


def test_damaged_rows_at_the_top_of_a_labelled_table_are_no_header(reading):
    rows = [["gauge", f"2020-01-1{i}", "Ice" if i < 2 else i] for i in range(8)]
    table = reading(joined(",")([["site", "day", "flow"], *rows])).table
    assert (len(table), table.columns[2].name) == (8, "flow")


@pytest.mark.parametrize("names", ["site,day,a,b\n", ""])
def test_a_damaged_first_row_with_a_remark_is_no_header(names, reading):
    text = names + "north,1,2.5,broken,draft\n" + "south,2,3.5,4.5\n" * 4
    assert len(reading(text).table) == 5


def test_damaged_rows_under_no_header_are_known_by_their_labels(reading):
    assert len(reading("north,1,broken\n" * 2 + "north,2,3.5\n" * 4).table) == 6


def test_a_damaged_last_row_of_a_labelled_table_is_not_left_out_quietly(reading):
    result = reading("site,day,y\n" + "south,2,3.5\n" * 4 + "\nnorth,3,broken,draft\n")
    assert "Line 7 looks like data" in result.warnings[0]


def test_a_flagged_number_and_a_remark_in_a_narrow_table_make_a_row(reading):
    assert len(reading("x y\n1 2.5\n2 3.5\n3 4.5\n4 5.5\n5 6.5E draft\n").table) == 5


@pytest.mark.parametrize("place", ["middle", "bottom"])
def test_a_flag_between_spaces_shifts_no_value(place, reading):
    rows = changed(lambda year, low, high: [year, low, "E", high], PLACES[place])
    assert numbers(reading(joined(" ")(rows))) == ROWS


def test_short_rows_at_both_ends_of_lined_up_columns_are_kept(reading, printed):
    text = "year   a   b   c\n1990           3\n1991   4   5   6\n1992   7   8   9\n1993  10*\n"
    assert printed(reading(text)) == "year,a,b,c|1990,,,3|1991,4,5,6|1992,7,8,9|1993,10,,"


def test_stars_that_fill_a_field_are_a_missing_value(reading, printed):
    text = "   n    a    b\n   1*****   30\n   2   21   31\n   3   22*****\n   4**********\n"
    assert printed(reading(text)) == "n,a,b|1,,30|2,21,31|3,22,|4,,"


@pytest.mark.parametrize(
    ("line", "at"),
    [
        *(("1 2 3 4", at) for at in (1, 6, 13)),
        *(("7 8", at) for at in (6, 13)),
        ("1949 0.5 19", 0),
        ("\nspare 0.5 19", 13),
    ],
)
def test_a_line_that_looks_like_data_is_not_left_out_quietly(line, at, reading):
    lines = joined(" ")([NAMES, *ROWS]).split("\n")
    lines.insert(at, line)
    result = reading("\n".join(lines) + "\n")
    assert numbers(result) == ROWS
    (warning,) = result.warnings
    assert "looks like data" in warning
    assert line.strip() in warning
    assert "the table" not in result.skipped[-1].reason.replace("where the table has", "")


def test_the_warning_reaches_past_the_end_of_the_list_of_skipped_lines(reading):
    result = reading("x,y\n" + "1,2\n\n" * 10_500 + "3,4,5\n")
    assert "Line 21002 looks like data" in result.warnings[0]


def test_titles_settings_totals_and_notes_raise_no_warning(reading):
    text = "Run 7\nGain,2\n\nx,y\n1,2\n2,3\n3,4\n4,5\nTotal,14\n\nRows written: 4\n"
    assert not reading(text).warnings


@pytest.mark.parametrize("writer", ["commas", "lined up", "workbook"])
@pytest.mark.parametrize("lacking", range(3))
@pytest.mark.parametrize("short", [[0], [1], [1, 2]], ids=str)
def test_stacked_blocks_are_one_table_though_a_header_lacks_a_name(short, lacking, writer, reading):
    fewer = ["" if i == lacking else name for i, name in enumerate(NAMES)]
    rows = []
    for i in range(3):
        rows += [fewer if i in short else NAMES, *ROWS[4 * i : 4 * i + 4], []]
    result = reading(WRITERS[writer](rows))
    assert numbers(result) == ROWS
    assert not result.sheets


def test_a_narrower_table_under_some_of_the_same_names_is_another_table(reading):
    assert len(reading("x,y,z\n1,2,3\n4,5,6\n\nx,y\n1,2\n3,4\n").sheets) == 2
