"""What each column is taken for, and what its cells become."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest

from featsift_server.errors import Invalid
from featsift_server.ingest.cells import strips
from featsift_server.ingest.columns import distinct


def table(cells, delimiter="\t"):
    return f"x{delimiter}n\n" + "".join(f"{cell}{delimiter}{at}\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,234,567", "12,34,567"], [1234.5, 12, 1234567, 1234567]),
        (["1.234,5", "1.234", "0,5"], [1234.5, 1234, 0.5]),
        (["1\u00a0234,5", "1 000", "2'500"], [1234.5, 1000, 2500]),
        (["$1,200.50", "-$3", "$-4", "($5)", "6 €", "EUR 7"], [1200.5, -3, -4, -5, 6, 7]),
        (["12.5%", "7 %"], [0.125, 0.07]),
        (["−1.5", "2.5-", "+3", " 4 ", "１２", "1E+03", ".5", "5."], [-1.5, -2.5, 3, 4, 12, 1000, 0.5, 5]),
        (["inf", "-Infinity", "$1"], [np.inf, -np.inf, 1]),
        (["007", "010"], [7, 10]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["1", "", "NA", "N/A", "NaN", "null", "?", "#DIV/0!", "None"], [1, *[None] * 8]),
    ],
)
def test_numbers_are_read_as_people_write_them(read, cells, values):
    result = read(table(cells))
    assert result.cells["x"] == values
    assert result.info.columns[0].missing_count == values.count(None)
    assert not result.warnings


def test_numbers_that_read_both_ways_follow_the_other_columns(read):
    assert read("a;b\n1.234;0,5\n").cells["a"] == [1234]
    assert read("a;b\n1.234;0.5\n").cells["a"] == [1.234]


def test_numbers_that_nothing_settles_get_a_warning(read):
    result = read(table(["1,234", "5,678"], ";"))
    assert result.cells["x"] == [1.234, 5.678]
    assert result.warnings["AMBIGUOUS_NUMBERS"].columns == ["x"]
    assert not read(table(["1,234", "5,678"], ";"), decimal=",").warnings


def test_an_override_of_the_decimal_mark_is_not_second_guessed(read):
    assert read(table(["1,2", "1,3", "2"]), decimal=".").cells["x"] == ["1,2", "1,3", "2"]


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Gravel", "Paved"],
        ["01", "02"] * 100 + ["A"],
        ["1", "2", "3+"] * 9,
        ["10²", "10³"],
        ["1.2.3", "1.2.4"],
        ["18.00.00", "10.00.00"],
        ["TRUE", "FALSE"],
    ],
)
def test_labels_stay_as_they_are(read, cells):
    result = read(table(cells))
    assert (result.kinds["x"], result.cells["x"]) == ("category", cells)
    assert not result.warnings


@pytest.mark.parametrize("strays", [1, 300])
def test_stray_words_among_numbers_are_missing_and_named(read, small_chunks, strays):
    result = read(table([*np.arange(700) / 4, *["unknown"] * strays]))
    assert result.cells["x"] == [*np.arange(700) / 4, *[None] * strays]
    assert f'{strays} in "x", such as "unknown" in row 701' in result.warnings["STRAY_VALUES"].message


def test_numbers_with_units_are_labels_with_a_warning(read):
    assert read(table(f"{at} kg" for at in range(40))).warnings["MIXED_COLUMN"].columns == ["x"]


def test_labels_that_look_alike_get_a_warning(read):
    assert '"RED", "red"' in read(table(["red", "RED", "blue"])).warnings["SIMILAR_LABELS"].message


def test_an_accent_is_one_label_however_it_is_stored(read):
    assert read(table(["caf\u00e9", "cafe\u0301"])).cells["x"] == ["café", "café"]


@pytest.mark.parametrize(
    ("cells", "kind", "first"),
    [
        (["01"] * 500 + ["01", "A"] * 200, "category", "01"),
        (["1"] * 500 + ["1.5"], "number", 1),
        (["1.500"] * 500 + ["2,5"], "number", 1500),
        ([""] * 500 + ["red"], "category", None),
        ([f"c{at}" for at in range(300)] * 3, "category", "c0"),
        (["c"] * 150 + [f"c{at}" for at in range(2000)], "text", "c"),
        (["01/02/2024"] * 500 + ["13/02/2024"], "time", datetime(2024, 2, 1)),
    ],
)
def test_a_kind_comes_from_all_the_rows(read, small_chunks, cells, kind, first):
    result = read(table(cells, ";"))
    assert (result.kinds["x"], result.cells["x"][0]) == (kind, first)
    assert result.info.columns[0].missing_count == cells.count("")


def test_labels_that_start_as_numbers_keep_their_spelling_in_every_block(read, small_chunks):
    cells = ["01"] * 30 + ["A"] + ["01", "02"] * 500
    assert read(table(cells)).cells["x"] == cells


def test_distinct_words_are_counted_closely_once_they_are_sampled(monkeypatch):
    monkeypatch.setattr(distinct, "MOST_KEYS", 4000)
    words, counter = pa.array([f"id{at}" for at in range(50_000)]), distinct.DistinctWords(2)
    for column, count in (0, 50_000), (1, 25_000), (0, 50_000):
        counter.add(np.full(count, column), np.arange(count), words)
    assert counter.counts() == pytest.approx([50_000, 25_000], rel=0.06)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *((day, datetime(2024, 1, 31)) for day in ("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024")),
        *((day, datetime(2024, 1, 31)) for day in ("31 Jan 2024", "31-JAN-24", "Wednesday, January 31, 2024")),
        ("2024-02", datetime(2024, 2, 1)),
        ("2024-01-31T18:30:05.25", datetime(2024, 1, 31, 18, 30, 5, 250000)),
        ("2024-01-31 18:30:00+05:30", datetime(2024, 1, 31, 13)),
        ("1/31/2024 12:05 AM", datetime(2024, 1, 31, 0, 5)),
        ("1/31/2024 6:30:00 PM", datetime(2024, 1, 31, 18, 30)),
    ],
)
def test_dates_are_recognised(read, cell, moment):
    result = read(table([cell, "NA"]))
    assert result.cells["x"] == [moment, None]
    assert not result.warnings


def test_a_day_that_does_not_exist_is_missing_and_named(read):
    result = read(table([*(f"2023-02-{day}" for day in range(20, 30))]))
    assert result.cells["x"][-2:] == [datetime(2023, 2, 28), None]
    assert "2023-02-29" in result.warnings["STRAY_VALUES"].message


def test_dates_whose_order_depends_on_the_reading_are_in_doubt(read):
    text = table(["01/02/2024", "02/01/2024"])
    assert "--date-order" in read(text).info.columns[0].doubt
    told = read(text, date_order="dmy")
    assert told.cells["x"] == [datetime(2024, 2, 1), datetime(2024, 1, 2)]
    assert (told.info.columns[0].doubt, told.warnings) == ("", {})


def test_the_order_counts_dates_that_read_the_same_both_ways(read):
    assert read(table(["01/03/2024", "01/04/2024", "02/02/2024"])).info.columns[0].doubt


def test_dates_that_sort_alike_both_ways_are_not_in_doubt(read):
    result = read(table(["01/01/2024", "01/02/2024", "01/03/2024"]))
    assert [day.month for day in result.cells["x"]] == [1, 2, 3]
    assert not result.info.columns[0].doubt


def test_another_column_settles_the_date_order(read):
    result = read("from,to\n01/02/2024,25/02/2024\n")
    assert (result.cells["from"], result.info.columns[0].doubt) == ([datetime(2024, 2, 1)], "")


def test_mixed_date_orders_are_in_doubt(read):
    assert read(table(["13/01/2024", "01/13/2024", "01/02/2024"])).info.columns[0].doubt


@pytest.mark.parametrize("cell", ["20240131", "45322", "1706659200", "1706659200000"])
def test_a_number_is_a_date_if_the_user_says_so(read, cell):
    assert read(table([cell]), kinds={"x": "time"}).cells["x"] == [datetime(2024, 1, 31)]


def test_kinds_are_overridden_by_name_pattern_or_range(read):
    result = read("a1,a2,b,c,d\n01,2,3,4,5\n", kinds={"a2": "number", "a*": "category", "b..c": "text"})
    assert result.cells == {"a1": ["01"], "a2": [2], "b": ["3"], "c": ["4"], "d": [5]}
    assert result.info.reading.kinds == {"a1": "category", "a2": "number", "b": "text", "c": "text"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": {"x": "number"}}, 'cannot be a number: it holds "red" in row 1'),
        ({"kinds": {"xx": "number"}}, 'did you mean "x"'),
        ({"missing": ["xx=1"]}, 'did you mean "x"'),
    ],
)
def test_an_override_that_cannot_hold_is_refused(read, options, message):
    with pytest.raises(Invalid, match=message):
        read(table(["red", "blue"]), **options)


def test_missing_is_named_for_all_columns_or_for_one(read):
    text = "a;b;c\n-200,0;-200;none\n1,5;999;x\n999;2;999\n"
    cells = read(text, missing=["-200", "b=999", "c=none"]).cells
    assert cells == {"a": [None, 1.5, 999], "b": [None, None, 2], "c": [None, "x", "999"]}


@pytest.mark.parametrize(("code", "high"), [(-200, 40), (-200, 2000), (999, 20), (99.9, 30)])
def test_a_repeated_far_value_is_kept_with_a_warning(read, small_chunks, rng, code, high):
    cells = rng.uniform(0, high, 600).round(1)
    cells[[5, 300, 301, 599]] = code
    result = read(table(cells))
    assert result.cells["x"] == cells.tolist()
    assert result.warnings["SUSPECTED_MISSING_CODE"].columns == ["x"]
    assert f"--missing={code}" in result.warnings["SUSPECTED_MISSING_CODE"].message
    assert not read(table(cells), missing=[str(code)]).warnings


@pytest.mark.parametrize("cells", [[0, 100] * 9, [-1, 0, 1] * 9, [*range(20), 10**9], [*range(-20, 20)] * 4])
def test_ordinary_extremes_get_no_warning(read, cells):
    assert not read(table(cells)).warnings


@pytest.mark.parametrize("missing", [[], ["2024-01-02"]])
@pytest.mark.parametrize(
    "odd",
    [
        *("", "NA", "soon", "7", " 2024-03-01", "2024-02-30", "0001-01-01", "9999-12-31", "2024-03-01 12", "13/1/2024"),
        *("2024-03-01T12:30Z", "2024-03-01 12:30+02", "2024-03-01 24:00", "2024-03-01 1230", "2024-03-01 23:59:60"),
        *("2024-03-01 12:30:15.", "2024-03-01 12:30:15.25", "2024-03-01 12:30:15.1234567"),
    ],
)
def test_blocks_of_iso_dates_read_as_they_would_word_by_word(read, small_chunks, monkeypatch, odd, missing):
    cells = [f"2024-01-{1 + row % 28:02}" + " 08:15:30" * (row % 2) for row in range(100)]
    cells[70] = odd
    text = "at,x\n" + "".join(f"{cell},1\n" for cell in cells)
    as_words = read(text, missing=missing)
    monkeypatch.setattr(strips, "FEWEST_DATE_ROWS", 1)
    assert read(text, missing=missing) == as_words
    assert as_words.kinds["at"] == "time"


def test_ids_too_long_for_an_integer_stay_apart(read):
    ids = [str(89441000300000000000 + at // 4) for at in range(40)]
    assert read(table(ids)).cells["x"] == ids


@pytest.mark.parametrize(("date", "is_doubtful"), [("1/31/45", True), ("1/31/2045", False), ("1/31/25", False)])
def test_a_short_year_far_ahead_draws_a_warning(read, date, is_doubtful):
    assert ("AMBIGUOUS_CENTURY" in read(table([date, "2/6/69"])).warnings) == is_doubtful
