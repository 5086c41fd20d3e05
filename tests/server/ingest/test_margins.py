"""Rows that are not data, and rows that only look so."""

import pytest

from featsift_server.errors import Invalid

HEADER = "region,units,price\n"
BODY = "".join(f"{'NSE'[at % 3]},{at + 1},{at % 7 + 0.5}\n" for at in range(28))
SUMS = "406,98\n"


@pytest.mark.parametrize(
    "foot",
    [
        f",{SUMS}",
        f"Ensemble,{SUMS}",
        f"Total,{SUMS}Confidential,,\n",
        f",,\nTotal,{SUMS}Average,14.5,3.5\n,,\nSource: our own sales,,\n",
        "Total (28 rows),406,\n",
    ],
)
@pytest.mark.parametrize("is_later", [False, True])
def test_a_total_and_what_follows_it_are_left_out(read, foot, is_later):
    clean = read(HEADER + BODY)
    found = read(HEADER + BODY + foot, like=clean if is_later else None)
    assert (found.cells, list(found.warnings)) == (clean.cells, ["ROW_LEFT_OUT"])


@pytest.mark.parametrize("last", ["Max,3,4\n", "W,,\n", "W,406,2.5\n"])
def test_a_last_row_that_only_looks_like_a_foot_stays(read, last):
    assert read(HEADER + BODY + last).info.row_count == 29


def test_the_header_of_a_file_that_was_joined_on_is_left_out_or_refused(read):
    joined = read(HEADER + BODY + "\ufeff" + HEADER + BODY)
    assert (joined.cells, list(joined.warnings)) == (read(HEADER + BODY + BODY).cells, ["ROW_LEFT_OUT"])
    with pytest.raises(Invalid, match="another order"):
        read(HEADER + BODY + "region,price,units\n" + BODY)


def test_answers_that_equal_the_names_stay(read):
    assert read("A,B\n" + "A,B\nB,A\nB,B\n" * 5, header="1").info.row_count == 15


@pytest.mark.parametrize("remark", ["", "# a comment\n"], ids=["quick parser", "slow parser"])
@pytest.mark.parametrize("gaps", [1, 600])
@pytest.mark.usefixtures("small_chunks")
def test_a_later_file_keeps_the_empty_rows_amid_its_data(read, remark, gaps):
    later = "units,price\n1,20\n" + remark + ",\n" * gaps + "\n40,20\n" + ",\n" * gaps
    assert read(later).cells["units"] == [1, 40]
    assert read(later, like=read(HEADER + BODY)).cells["units"] == [1, *[None] * gaps, 40]


def test_in_a_later_file_of_one_column_a_blank_line_is_a_row(read):
    assert read('units\n1\n\n""\n4\n\n', like=read(HEADER + BODY)).cells["units"] == [1, None, None, 4]
