"""A later file is read as the earlier one was."""

from datetime import datetime

import pyarrow as pa
import pytest

EARLIER = "code,day,level,note\n01,13/02/2024,1.5,a\n02,14/02/2024,-200,b\nA,15/02/2024,2,a\n"


@pytest.mark.parametrize(
    "later",
    [
        "code,day,level,note\n01,01/02/2024,-200,NA\n",
        "extra;note;level;day;code\n7;;-200,0;01/02/2024;01\n",
        '{"code": "01", "day": "01/02/2024", "level": -200, "note": null}\n',
        pa.table({"code": ["01"], "day": ["01/02/2024"], "level": [-200.0], "note": pa.nulls(1)}),
    ],
)
def test_kinds_date_order_and_missing_carry_over_to_one_row_in_any_format(read, later):
    earlier = read(EARLIER, missing=["level=-200"])
    result = read(later, like=earlier)
    expected = {"code": ["01"], "day": [datetime(2024, 2, 1)], "level": [None], "note": [None]}
    assert {name: result.cells[name] for name in expected} == expected
    assert {name: result.kinds[name] for name in expected} == earlier.kinds
    assert not result.warnings


def test_a_missing_spelling_for_a_column_that_is_gone_is_no_fault(read):
    assert read("code\n02\n", like=read(EARLIER, missing=["level=-200"])).cells == {"code": ["02"]}


def test_the_header_is_found_by_the_earlier_names(read):
    assert read("7,3\n1,2\n", like=read("7,3,y\n1,2,a\n", header="1")).cells == {"7": [1], "3": [2]}


def test_a_file_without_a_header_stays_so_and_keeps_its_empty_columns(read):
    later = read("b,y,\n", like=read("a,x,1\nb,y,2\na,y,1\n"))
    assert later.cells == {"column_1": ["b"], "column_2": ["y"], "column_3": [None]}


def test_the_decimal_mark_carries_over_where_the_file_does_not_show_it(read):
    assert read("a;b\n1.500;2\n", like=read("a;b\n1.500,5;2\n")).cells["a"] == [1500]


def test_a_word_in_a_column_of_numbers_is_missing_with_a_warning(read):
    later = read("level,note\nhigh,a\n", like=read(EARLIER))
    assert (later.cells["level"], list(later.warnings)) == ([None], ["STRAY_VALUES"])


def test_a_doubt_is_not_settled_by_an_earlier_guess(read):
    text = "day,n\n01/02/2024,1\n02/01/2024,2\n"
    assert read(text, like=read(text)).info.columns[0].doubt


def test_an_option_wins_over_the_earlier_table(read):
    assert read("code,note\n01,a\n", like=read(EARLIER), kinds={"code": "number"}).cells["code"] == [1]


def test_a_column_that_was_empty_is_guessed_afresh(read):
    assert read("a,b\nred,1\n", like=read("a,b\n,1\n")).cells["a"] == ["red"]


def test_libsvm_keeps_its_width_and_its_first_index(read):
    later = read("1 1:5\n", like=read("1 0:1 2:3\n"))
    assert later.cells == {"column_1": [1], "column_2": [0], "column_3": [5], "column_4": [0]}
