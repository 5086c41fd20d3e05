"""The formats other than delimited text."""

import io
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from featsift_server.errors import Invalid


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def saved(table, form):
    buffer = io.BytesIO()
    if form == "parquet":
        parquet.write_table(table, buffer)
    else:
        opener = pa.ipc.new_file if form == "feather" else pa.ipc.new_stream
        with opener(buffer, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
            writer.write_table(table, max_chunksize=2)
    return buffer.getvalue()


SHEET = [["n", "x", "day", "ok"], [1, 1.234, date(2024, 1, 2), True], [2, "#N/A", datetime(2024, 3, 4, 5, 6), False]]
SHEET_CELLS = {
    "n": [1, 2],
    "x": [1.234, None],
    "day": [datetime(2024, 1, 2), datetime(2024, 3, 4, 5, 6)],
    "ok": ["TRUE", "FALSE"],
}


def test_a_sheet_is_read_below_its_title_and_after_its_cover(read):
    rows = [[], [None, "Report"], [None, "Counts", None, "Other"], *([None, *row] for row in SHEET)]
    result = read(workbook(Cover=[["Made by us"], ["on Monday"]], Data=rows))
    assert result.cells == SHEET_CELLS
    assert (result.info.reading.sheet, result.info.reading.header, result.warnings) == ("Data", "4", {})


def test_a_sheet_is_chosen_by_name(read):
    book = workbook(First=SHEET, Second=[["a", "b", "c"], [1, 2, 3]])
    assert '"Second"' in read(book).warnings["OTHER_SHEETS"].message
    assert read(book, sheet="Second").cells == {"a": [1], "b": [2], "c": [3]}
    with pytest.raises(Invalid, match='did you mean "Second"'):
        read(book, sheet="second")


def test_a_true_number_is_not_misread_beside_text_with_decimal_commas(read):
    assert read(workbook(S=[["a", "b"], [1.234, "1.234"], [5, "2,5"]])).cells == {"a": [1.234, 5], "b": [1234, 2.5]}


def test_a_cell_that_is_merged_downwards_repeats(read):
    frame = pd.DataFrame({"region": ["East", "East", "West", "West"], "shop": [1, 2, 3, 4], "sold": [5, 6, 7, 9]})
    frame.set_index(["region", "shop"]).to_excel(buffer := io.BytesIO(), startrow=1, startcol=2, engine="openpyxl")
    assert read(buffer.getvalue()).cells == frame.to_dict("list")


def test_a_time_of_day_is_spelt_as_in_a_text_file(read):
    times = [time(8), time(22, 0, 0, 500_000)]
    assert read(pa.table({"shift": times})).cells["shift"] == list(map(str, times))


def test_an_empty_workbook_is_refused(read):
    with pytest.raises(Invalid, match="no rows"):
        read(workbook(Empty=[]))


@pytest.mark.parametrize("form", ["parquet", "feather", "stream"])
def test_typed_files_keep_their_kinds(read, form):
    table = pa.table(
        {
            "small": pa.array([1, None, 3], pa.int8()),
            "real": pa.array([0.5, np.nan, None], pa.float32()),
            "money": [Decimal("1.50"), None, Decimal("2.25")],
            "flag": [True, None, False],
            "level": pa.array(["1", None, "2"]).dictionary_encode(),
            "code": ["01", "NA", None],
            "day": [date(2024, 1, 2), None, None],
            "written": ["2024-01-02", "", None],
            "wait": [timedelta(minutes=1), None, None],
            "clock": [time(8), None, None],
            "tags": [["a", "b"], None, []],
            "nothing": pa.nulls(3),
        }
    )
    result = read(saved(table, form))
    assert " ".join(result.kinds.values()) == (
        "number number number category category category time time number category text number"
    )
    assert [column.missing_count for column in result.info.columns] == [1, 2, 1, 1, 1, 1, 2, 2, 2, 2, 1, 3]
    first = [1, 0.5, 1.5, True, "1", "01", *[datetime(2024, 1, 2)] * 2, 60, "08:00:00", '["a", "b"]', None]
    assert [cells[0] for cells in result.cells.values()] == first
    assert result.cells["code"][1] == "NA"


def test_frames_keep_categories_and_nullable_types_and_lose_their_index(read):
    frame = pd.DataFrame({"grade": pd.Categorical([3, 1, None]), "n": pd.array([1, None, 2], "Int64")}, index=[7, 2, 5])
    assert read(pa.Table.from_pandas(frame)).cells == {"grade": [3, 1, None], "n": [1, None, 2]}
    other = pl.DataFrame({"a": pl.Series(["x", None], dtype=pl.Categorical), "b": ["y", "z"]})
    result = read(other.write_ipc_stream(None).getvalue())
    assert (result.cells, set(result.kinds.values())) == ({"a": ["x", None], "b": ["y", "z"]}, {"category"})


def test_strings_in_a_frame_are_numbers_only_if_they_look_measured(read):
    result = read(pa.table({"class": ["1", "2"] * 15, "weight": ["?", *map(str, range(29))]}))
    assert (result.kinds, result.warnings) == ({"class": "category", "weight": "number"}, {})


def test_overrides_apply_to_typed_columns(read):
    table = pa.table({"a": [1, 2], "b": [True, False], "c": pa.array([99.9, 1], pa.float32()), "d": [-200, 5]})
    result = read(table, kinds={"a": "category", "b": "number"}, missing=["-200", "c=99.9"])
    assert result.cells == {"a": ["1", "2"], "b": [1, 0], "c": [None, 1], "d": [None, 5]}


ARFF = """% a comment
@RELATION 'a test'
@attribute 'the size' NUMERIC
@attribute colour {red, 'light, blue', NA}
@attribute flag{0,1}
@attribute day date "yyyy-MM-dd"
@data
"""


def test_dense_arff(read):
    result = read(ARFF + "1.5,'light, blue',1,2024-01-02 % why\n%\n?, NA, 0, ?, {2}\n")
    assert result.cells == {
        "the size": [1.5, None],
        "colour": ["light, blue", "NA"],
        "flag": ["1", "0"],
        "day": [datetime(2024, 1, 2), None],
    }


def test_sparse_arff_leaves_out_zeros_and_first_labels(read):
    cells = read(ARFF + "{0 2, 1 'light, blue'}\n{}\n{0 ?,2 1}\n").cells
    assert list(cells.values())[:3] == [[2, 0, None], ["light, blue", "red", "red"], ["0", "0", "1"]]


def test_libsvm_has_its_label_first_and_zeros_elsewhere(read):
    cells = read("+1 1:0.5 3:2 # why\n-1\n-1 2:1e-1 \n").cells
    assert cells == {"column_1": [1, -1, -1], "column_2": [0.5, 0, 0], "column_3": [0, 0, 0.1], "column_4": [2, 0, 0]}


def test_a_number_and_a_time_of_day_are_not_libsvm(read):
    assert read("1 10:30\n2 11:45\n").info.reading.format == "delimited"


@pytest.mark.parametrize("shape", ["{}\n\n{}\n", "[\n{},\n{}\n]"])
def test_json_objects_are_rows(read, shape):
    text = shape.format('{"a": 1, "b": {"c": "01"}, "ok": true}', '{"ok": null, "a": 2.5, "late": "x"}')
    assert read(text).cells == {"a": [1, 2.5], "b.c": ["01", None], "ok": ["true", None], "late": [None, "x"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,red,0,?\n1,red\n", "line 9 has 2 cells"),
        (ARFF + "{9 1}\n", "line 8"),
        ("1 1:2\n1 oops\n", "line 2"),
        ('// made by us\n{"a": 1, "b": 2}\n', "line 1 is not JSON"),
        ('{"a": 1}\n{"a": \n', "line 2 is not JSON"),
        (saved(pa.table({"a": [1]}), "parquet")[:-9], "damaged"),
        (saved(pa.table({"a": [1]}), "feather")[:-9], "damaged"),
        (workbook(S=SHEET)[:-99], "damaged"),
        (b"\x1f\x8b\x08\0\0\0", "damaged"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(Invalid, match=message):
        read(content)
