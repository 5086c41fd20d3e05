"""Finding the table in a text file."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import zipfile

import pytest

from featsift_server.errors import Invalid

CLEAN = "size,colour,price\n1,red,2.5\n2,blue,3.25\n3,red,4\n4,blue,10.5\n"
CELLS = {"size": [1, 2, 3, 4], "colour": ["red", "blue", "red", "blue"], "price": [2.5, 3.25, 4, 10.5]}
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", data)
    return buffer.getvalue()


SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'size,colour,price\n1,red,"2,5"\n2,blue,"3,25"\n3,red,4\n4,blue,"10,5"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", " "),
    "aligned": " " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "tabs and spaces": CLEAN.replace(",", "\t").replace("red\t", "red\t\t"),
    "padding before quotes": CLEAN.replace(",", ", ").replace("red", '"red"'),
    "windows": CLEAN.replace("\n", "\r\n") + "\x1a",
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Sales, by colour\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "comments": "# made on 2024-01-31\n# by: us, them, all\n" + HEADER + ROWS[0] + "# more\n" + "".join(ROWS[1:]),
    "commented header": "# " + CLEAN,
    "group titles": "Item,,Money\n" + CLEAN,
    "empty rows": HEADER + ROWS[0] + "\n,,\n   \n" + "".join(ROWS[1:]) + ",,\n,,\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "delimiter after the data only": HEADER + BODY.replace("\n", ",\n"),
    "delimiter after the header only": HEADER.replace("\n", ",\n") + BODY,
    "row names": "," + HEADER + "".join(f'"r{at}",{row}' for at, row in enumerate(ROWS)),
    "row names without a header cell": HEADER + "".join(f"{at},{row}" for at, row in enumerate(ROWS)),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(read, way):
    result = read(SAVED_AS[way])
    assert result.cells == CELLS
    assert not result.warnings


@pytest.mark.parametrize(
    "text", [HEADER + "cm,,EUR\n" + BODY, CLEAN + "Total,,20.25\n", CLEAN + "\nSource: our shop\nAll rights kept\n"]
)
def test_units_totals_and_notes_are_left_out_with_a_warning(read, text):
    result = read(text)
    assert result.cells == CELLS
    assert list(result.warnings) == ["ROW_LEFT_OUT"]


def test_the_reading_says_what_was_decided(read):
    reading = read(("Title\n" + SAVED_AS["decimal commas"].replace("red", "grün")).encode("cp1252")).info.reading
    assert (reading.format, reading.delimiter, reading.decimal) == ("delimited", ";", ",")
    assert (reading.encoding, reading.header) == ("cp1252", "2")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "température"),
        ("cp1252", "Dew point (°C)"),
        ("cp1252", "Größe"),
        ("cp1252", "Preis (€)"),
        ("cp1252", "µg/m³"),
        ("latin-1", "Año"),
        ("cp1250", "Łódź Kraków żółć"),
        ("cp1251", "Цена товара"),
        ("cp932", "東京都 価格"),
    ],
)
def test_one_word_beyond_ascii_tells_the_encoding(read, encoding, name):
    assert read((CLEAN.replace("price", name) + BODY * 50).encode(encoding)).table.column_names[2] == name


def test_the_encoding_is_told_from_a_word_far_down(read):
    assert read((CLEAN + BODY * 30_000 + "5,café,1\n").encode("cp1252")).table["colour"][-1].as_py() == "café"


def test_a_wrong_encoding_is_refused_by_line(read):
    with pytest.raises(Invalid, match="line 3 is not utf-8"):
        read(CLEAN.replace("blue", "grün").encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    "text", [BODY, "1,?,2.5\n2,3,4\n5,6,7\n", "a,x,s\nb,x,s\na,y,t\nb,y,t\n", "1.5;2\n2.5;1\n", "1,5;2,5\n3,5;1,25\n"]
)
def test_a_file_without_a_header_keeps_its_first_row(read, text):
    result = read(text)
    assert result.info.row_count == text.count("\n")
    assert result.table.column_names[:2] == ["column_1", "column_2"]


@pytest.mark.parametrize(
    "names", [["0", "1", "2"], ["2019", "2020", "2021"], ["850", "852", "y"], ["价", "a b", "=1+1"]]
)
def test_names_come_back_unchanged(read, names):
    assert read(",".join(names) + "\n4.5,2,7\n1.5,8,3\n2.5,0,1\n").table.column_names == names


def test_a_name_may_hold_a_delimiter_or_a_line_break(read):
    assert read('"a,b","c\nd"\n1,2\n3,4\n').cells == {"a,b": [1, 3], "c\nd": [2, 4]}


def test_a_table_of_labels_has_a_header_if_its_first_row_never_recurs(read):
    assert read("cap,smell\n" + "a,x\nb,y\n" * 3).table.column_names == ["cap", "smell"]


def test_an_unnamed_first_column_stays_if_it_holds_more_than_row_names(read):
    assert read(",x\n2024-01-01,1\n2024-01-02,2\n").kinds == {"column_1": "time", "x": "number"}
    assert read(",x\na,1\na,2\n").kinds == {"column_1": "category", "x": "number"}


def test_equal_names_are_told_apart(read):
    result = read("a,b,a,a_2,a\n1,2,3,4,5\n")
    assert result.table.column_names == ["a", "b", "a_3", "a_2", "a_4"]
    assert result.warnings["DUPLICATE_NAMES"].columns == ["a", "a_3", "a_4"]


def test_each_guess_has_an_override(read):
    assert read(CLEAN, header="none").info.row_count == 5
    assert read("7,3\n1,2\n", header="1").cells == {"7": [1], "3": [2]}
    assert read("a;b;c\n1;2;3\n" + CLEAN, header="3").cells == CELLS
    assert read("a:b\n1:2\n", delimiter=":").cells == {"a": [1], "b": [2]}
    assert read("a\tb\n1,234\t1.234\n", delimiter="tab", decimal=",").cells == {"a": [1.234], "b": [1234]}
    assert read("é,b\n1,2\n".encode("mac-roman"), encoding="mac-roman").table.column_names == ["é", "b"]


@pytest.mark.parametrize(
    "option",
    [{"delimiter": "ab"}, {"decimal": ";"}, {"encoding": "zlib"}, {"header": "0"}, {"header": "9"}, {"format": "x"}],
)
def test_an_impossible_override_is_refused(read, option):
    with pytest.raises(Invalid):
        read(CLEAN, **option)


@pytest.mark.parametrize("row", ["5,red\n", "5,red,1,2\n", "5\n"])
@pytest.mark.parametrize("rows_before", [4, 400])
def test_a_ragged_row_is_refused_by_its_line(read, small_chunks, row, rows_before):
    text = HEADER + '9,"two\nlines",1\n\n' + BODY * (rows_before // 4) + row + BODY
    with pytest.raises(Invalid, match=f"line {rows_before + 5} has"):
        read(text)


@pytest.mark.parametrize("header", ["a,b\n", "a,b,c,d,e\n"])
def test_a_header_that_does_not_fit_is_not_taken_for_a_title(read, header):
    with pytest.raises(Invalid, match="line 2 has 4 cells"):
        read(header + "1,2,3,4\n" * 5)


def test_an_open_quote_does_not_swallow_the_rows_below(read):
    with pytest.raises(Invalid, match="line 3 opens a quote"):
        read('a,b\n1,x\n2,"y\n3,z\n4,w\n')


def test_quotes_are_plain_characters_in_a_tab_file_that_does_not_pair_them(read):
    assert read('a\tb\n1\t"big\n2\t"Jaws" 2\n3\t5"\n').cells["b"] == ['"big', '"Jaws" 2', '5"']


def test_chunks_do_not_end_inside_quotes(read, small_chunks):
    notes = ["one\ntwo,2\nthree", '5" nail', "plain"] * 200
    text = "n,note\n" + "".join(f'1,"{note}"\n' if "\n" in note else f"1,{note}\n" for note in notes)
    assert read(text).cells["note"] == notes


def test_a_row_of_na_is_a_row(read):
    assert read("a,b\n1,2\nNA,NA\n,\n3,4\n").cells == {"a": [1, None, 3], "b": [2, None, 4]}


@pytest.mark.parametrize("label", ["x", '"x"', '"x,y"'])
@pytest.mark.parametrize("stray", ["NA", "oops"])
def test_a_wide_table_is_read_as_a_narrow_one_is(read, small_chunks, rng, label, stray):
    values = rng.integers(0, 1000, (30, 1200))
    rows = [[f"r{at % 2}", *map(str, row), label] for at, row in enumerate(values)]
    rows[20][7] = stray
    cells = read("\n".join(map(",".join, [["id", *(f"g{at}" for at in range(1200)), "y"], *rows]))).cells
    expected = values.T.tolist()
    expected[6][20] = None
    assert list(cells.values()) == [["r0", "r1"] * 15, *expected, [label.strip('"')] * 30]


@pytest.mark.parametrize("content", ["", " \n\n", "a,b\n", ",,\n,,\n", bytes(range(256)) * 4])
def test_a_file_without_a_table_is_refused(read, content):
    with pytest.raises(Invalid):
        read(content)


def test_a_clean_file_needs_neither_pandas_nor_another_format(tmp_path):
    (tmp_path / "in").write_text(CLEAN.replace("red", "2024-01-31").replace("3.25", "NA"))
    script = """
import sys, pathlib
from featsift_server.ingest.records import Limits, ReadOptions
assert "featsift_server.ingest.reader" not in sys.modules
from featsift_server.ingest.reader import read_table
read_table(pathlib.Path("in"), pathlib.Path("out"), ReadOptions(), Limits())
print(*sorted({"pandas", "chardet", "python_calamine", "pyarrow.parquet", "pydantic"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == ""
