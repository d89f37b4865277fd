"""Numbers and dates in their many spellings, and the ambiguities that they leave."""

import numpy as np
import pytest

from gpdesk.cli import run
from gpdesk.files.reading import read_text
from gpdesk.files.reading.records import Suspect


def column(cells, separator="\t", name="v"):
    rows = [f"{i}{separator}{cell}\n" for i, cell in enumerate(cells.split("|"))]
    return f"i{separator}{name}\n" + "".join(rows)


@pytest.fixture
def understood(reading, printed):
    def cells_read(cells, separator="\t", name="v", **options):
        result = reading(column(cells, separator, name), **options)
        assert not result.ambiguities
        return "|".join(line.split(",", 1)[1] for line in printed(result).split("|")[1:])

    return cells_read


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        ("+1|.5|5.|1e3|-2.5E-3", ",", "1|0.5|5|1000|-0.0025"),
        ("1.5D+02|2.0d-01", " ", "150|0.2"),
        ("−1.5|(2.5)|3.5-|１２", "\t", "-1.5|-2.5|-3.5|12"),
        ("1.234|2.345", "\t", "1.234|2.345"),
        ("1,234|2,345", ";", "1.234|2.345"),
        ("1,234|0,345", "\t", "1.234|0.345"),
        ("1.234|2.5", ";", "1.234|2.5"),
        ("1.234|2,5|1.234.567,5", ";", "1234|2.5|1234567.5"),
        ("1.234.567|2.345.678|987.654", ";", "1234567|2345678|987654"),
        ('"1,234"|"1,234,567.5"|"12,34,567"', ",", "1234|1234567.5|1234567"),
        ('950|"1,200"', ",", "950|1200"),
        ("1 234,5|1\u00a0000|1'000", ";", "1234.5|1000|1000"),
        ("13.1*|-51.7#|2 p|3.5 (e)|4†|*5", ",", "13.1|-51.7|2|3.5|4|5"),
        ("1|:|: c|2", "\t", "1|||2"),
        ("$1.50|-$2|$-3", ",", "1.5|-2|-3"),
        ("1|NA|n/a|-|#DIV/0!|null||?|NaN|2", ",", "1|||||||||2"),
    ],
)
def test_numbers_are_read_as_a_person_would(cells, separator, expected, understood):
    assert understood(cells, separator) == expected


@pytest.mark.parametrize(("cells", "unit"), [("5%|7.5 %|0", "%"), ("5 €|7.5 €|0 €", "€")])
def test_a_sign_beside_each_number_becomes_the_unit(cells, unit, reading):
    found = reading(column(cells)).table.columns[1]
    assert (found.values.tolist(), found.unit) == ([5, 7.5, 0], unit)


def test_another_column_settles_the_decimal_mark(reading, printed):
    assert printed(reading("a\tb\n1,5\t1.234\n")) == "a,b|1.5,1234"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (cell, "2021-03-14")
            for cell in (
                *("2021-03-14", "2021/3/14", "14/03/2021", "3/14/2021", "14.3.2021", "14.03.21"),
                *("14 Mar 2021", "14-MAR-21", "March 14th, 2021", "Sunday, 14 March 2021"),
                *("14. März 2021", "2021-Mar-14", "2021年3月14日"),
            )
        ),
        *((cell, "2021-03-01") for cell in ("2021-03", "03/2021", "Mar 2021", "2021M03")),
        ("2021-Q2", "2021-04-01"),
        ("1850-01-02 03:04", "1850-01-02T03:04:00"),
        ("3/14/2021 12:05:00 AM", "2021-03-14T00:05:00"),
        ("3/14/2021 1:05 pm", "2021-03-14T13:05:00"),
        ("2021-03-14T10:00:00.25Z", "2021-03-14T10:00:00.250Z"),
        ("14.03.2021 10:00:00,5", "2021-03-14T10:00:00.500"),
        ("2021-03-14T10:00:00+05:30", "2021-03-14T10:00:00+05:30"),
        ("2021-03-14 10:00:00 -0800", "2021-03-14T10:00:00-08:00"),
        ("2021-03-14 10:00 CET", "2021-03-14T10:00:00+01:00"),
        ("2021-03-14 10:00 IST", "2021-03-14T10:00:00"),
        ("2021-03-14 24:00", "2021-03-15"),
        ("Sun Mar 14 10:00:00 2021", "2021-03-14T10:00:00"),
        ("20210314T101500", "2021-03-14T10:15:00"),
        *(
            (cell, "2021-03-14T10:15:00")
            for cell in ("20210314:1015", "20210314-101500", "2021-03-14 1015", "14MAR2021:10:15")
        ),
        ("2021-03-14_10-15-00", "2021-03-14T10:15:00"),
    ],
)
def test_dates_are_read_in_their_usual_spellings(cell, expected, understood):
    assert understood(cell) == expected


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ("03.04.2021|05.06.2021", "2021-04-03"),
        ("03/04/2021|13/04/2021", "2021-04-03"),
        ("03/04/2021|04/13/2021", "2021-03-04"),
        ("11/03/2021|12/03/2021|01/04/2021", "2021-03-11"),
        ("03/11/2021|03/12/2021|04/01/2021", "2021-03-11"),
        ("01/11/2020|01/12/2020|01/01/2021|01/02/2021", "2020-11-01"),
        ("03/04/2021 22:00|03/04/2021 23:00|04/04/2021 00:00|04/04/2021 01:00", "2021-04-03"),
        ("21-03-04|21-03-05|21-03-06", "2021-03-04"),
        ("01/01/19|01/01/20|01/01/21", "2019-01-01"),
    ],
)
def test_the_order_of_day_and_month_follows_the_evidence(cells, first, understood):
    assert understood(cells).startswith(first)


def test_eight_digits_are_a_date_only_under_such_a_name(understood):
    assert understood("20210314|20210401", name="Date") == "2021-03-14|2021-04-01"
    assert understood("20210314|20210401", name="serial") == "20210314|20210401"


def test_times_of_day_are_seconds_and_run_on_past_midnight(understood):
    assert understood("23:59:00|23:59:30|00:00:15") == "86340|86370|86415"
    assert understood("1:30|2:00", name="t (mm:ss)") == "90|120"


def test_a_date_and_its_time_become_one_column(reading, printed):
    assert (
        printed(reading("Date;Time;y\n14.03.2021;10:30;1\n14.03.2021;;2\n"))
        == "Date Time,y|2021-03-14T10:30:00,1|,2"
    )
    assert (
        printed(reading("date,sunrise\n2021-03-14,06:00\n")) == "date,sunrise (s)|2021-03-14,21600"
    )


@pytest.mark.parametrize(
    ("cells", "flag", "shown", "answers"),
    [
        (
            "03/04/2021|04/04/2021|05/04/2021",
            "--dates dmy or --dates mdy",
            '"03/04/2021" on line 2',
            ["2021-04-03", "2021-03-04"],
        ),
        (
            "Mar-29|Mar-30|Mar-31",
            "--dates mdy for days or --dates dmy for years",
            '"Mar-29" on line 2 could be a month and a day, or a month and a year',
            ["88", "2029-03-01"],
        ),
        (
            "Jan-18|Jan-19|Jan-20|Feb-18|Feb-19|Feb-20",
            "--dates mdy for days or --dates dmy for years",
            '"Jan-18" on line 2 could be a month and a day, or a month and a year',
            ["18", "2018-01-01"],
        ),
        ("1,234|2,345", "--decimal , or --decimal .", '"1,234" on line 2', ["1.234", "1234"]),
        ("1.2.3|2|3", "--damaged missing", '"1.2.3" on line 2', [""]),
        ("1|<LOD|3", "--damaged missing", '"<LOD" on line 3 does not say what the limit', ["1"]),
        ("1|BDL|BDL|< LOQ", "--damaged missing", '"BDL" on line 3 does not say', ["1"]),
        ("1.5|2,5|3.5", "--damaged missing", '"2,5" on line 3', ["1.5"]),
        ("5 mg|2 g|3 mg", "--damaged missing", '"2 g" on line 3', ["5"]),
        ("2021-02-27|2021-02-28|2021-02-30", "--damaged missing", "line 4", ["2021-02-27"]),
        ("50.026.184|5.002.491|50.022.881", "--damaged missing", "lost its decimal point", [""]),
    ],
)
def test_an_ambiguity_keeps_the_text_and_each_answer_settles_it(
    cells, flag, shown, answers, printed
):
    result = read_text(column(cells))
    (ambiguity,) = result.ambiguities
    assert (ambiguity.columns, ambiguity.flag) == ((1,), flag)
    assert shown in ambiguity.message
    assert '"v"' in ambiguity.message
    assert result.table.columns[1].levels == tuple(dict.fromkeys(cells.split("|")))
    settled = [read_text(column(cells), answer.options) for answer in ambiguity.answers]
    assert [printed(r).split("|")[1] for r in settled] == [f"0,{first}" for first in answers]
    assert not any(r.ambiguities for r in settled)


@pytest.mark.parametrize("at", range(4))
def test_a_damaged_number_beside_a_label_is_not_taken_for_a_header(at, reading):
    rows = [f"site {chr(97 + i)},{'about 1.5' if i == at else i}\n" for i in range(4)]
    result = reading("site,y\n" + "".join(rows))
    assert len(result.table) == 4
    assert f"line {at + 2}" in result.ambiguities[0].message


def test_the_command_prints_a_damaged_column_as_text_and_refuses_to_fit_it(tmp_path, capsys):
    path = tmp_path / "wells.csv"
    path.write_text("x,y,lead\n1,2,0.7\n2,3,~0.5\n3,5,0.9\n")
    assert run(["table", str(path)]) == 0
    out, err = capsys.readouterr()
    assert (out, "stays text" in err) == (path.read_text(), True)
    assert run(["fit", str(path), "--x", "lead", "--y", "y"]) == 2
    assert '"~0.5" on line 3' in capsys.readouterr().err


def test_a_code_is_pointed_out_and_kept_until_it_is_declared(reading, understood):
    assert reading(column("1.5|-999|2|-999.0")).suspects == (Suspect(1, "-999", 2),)
    assert understood("1.5|-999|2|-999.0") == "1.5|-999|2|-999"
    assert understood("1.5|-999|ERR|-999.0", missing=("-999", "ERR")) == "1.5|||"
    assert reading(column("1|inf|2|9.9e37")).suspects == (
        Suspect(1, "inf", 1),
        Suspect(1, "9.9e+37", 1),
    )


def test_a_value_within_the_range_is_no_code(reading):
    assert reading(column("|".join(map(str, np.arange(-999, 1000, 9))))).clean


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5", "column 1|1.5"),
        ("north", "column 1|north"),
        ("1\t\t3\r\n", "column 1,column 2,column 3|1,,3"),
        ("1,5\n\n2,5\n", 'column 1|1.5|""|2.5'),
        ("x\ty\n1\t2\n", "x,y|1,2"),
        ("x,y\n1,2\n", "x,y|1,2"),
        ("a\tb\nc\td", "column 1,column 2|a,b|c,d"),
    ],
)
def test_a_paste_may_be_a_cell_a_row_or_a_column(text, expected, printed):
    assert printed(read_text(text)) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("Jan-49 Dec-60", "1949-01-01|1960-12-01"),
        ("31/12/68 31/12/69", "1968-12-31|1969-12-31"),
        ("Jan-25 Jan-35 Jan-45", "2025-01-01|2035-01-01|2045-01-01"),
        ("59:00.0 59:30.0 00:00.0", "3540|3570|3600"),
        ("00:10 00:00 23:50 23:40", "87000|86400|85800|85200"),
    ],
)
def test_times_stay_in_order_where_their_digits_start_again(cells, expected, reading, printed):
    result = reading("".join(f"{cell}\n" for cell in ["when", *cells.split()]))
    assert printed(result).partition("|")[2] == expected


def test_points_that_may_mark_thousands_beside_hundreds_raise_an_ambiguity(reading, printed):
    text = "year\tpeople\n2001\t950\n2002\t1.020\n"
    assert "Ambiguous numbers" in reading(text).ambiguities[0].message
    assert printed(reading(text, decimal=",")) == "year,people|2001,950|2002,1020"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("Mar-29|Mar-30|Apr-01", "88|89|91"),
        ("Mar-9|Mar-10||Mar-11", "68|69||70"),
        ("Feb-27|Feb-28|Mar-01", "58|59|60"),
        ("Feb-28|Feb-29|Mar-01", "59|60|61"),
        ("Dec-30|Dec-31|Jan-01", "364|365|366"),
        ("Jan-02|Jan-01|Dec-31|Dec-30|Dec-29", "367|366|365|364|363"),
        ("Jan-31|Feb-28|Mar-31", "31|59|90"),
        ("Mar-1|May-1|Jul-1|Sep-1|Mar-1|May-1", "60|121|182|244|60|121"),  # a second site
        ("Jan-02 06:00|Jan-02 18:00", "2.25|2.75"),
    ],
)
def test_months_and_days_without_a_year_become_days_of_the_year(
    cells, expected, understood, reading
):
    assert understood(cells) == expected
    assert reading(column(cells)).table.columns[1].label == "v (day of year)"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("Jan-21|Feb-21", "2021-01-01|2021-02-01"),
        ("Nov-14|Dec-14|Jan-15", "2014-11-01|2014-12-01|2015-01-01"),
        ("Mar-99|Mar-00", "1999-03-01|2000-03-01"),
        ("Jun-19|Mar-20|Feb-22", "2019-06-01|2020-03-01|2022-02-01"),
        ("Mar-21|Apr 2021", "2021-03-01|2021-04-01"),
    ],
)
def test_a_number_after_a_month_is_a_year_where_the_column_shows_it(cells, expected, understood):
    assert understood(cells) == understood(cells, dates="mdy") == expected


@pytest.mark.parametrize("cells", ["Mar-21", "Jan-15|Feb-15|Mar-15", "Jan-20|Mar-21|Aug-22"])
def test_a_number_that_fits_a_day_as_well_as_a_year_raises_an_ambiguity(cells, reading):
    assert (
        "a month and a day, or a month and a year" in reading(column(cells)).ambiguities[0].message
    )


def test_one_impossible_day_does_not_turn_a_daily_log_into_years(reading):
    (ambiguity,) = reading(column("Apr-29|Apr-30|Apr-31|May-01")).ambiguities
    assert '"Apr-31" on line 4 is not a date' in ambiguity.message
