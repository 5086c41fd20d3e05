"""Random tables in random dialects are read back equal, and damaged files are refused cleanly."""

import csv
import gzip
import io
import random
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest

from featsift_server.errors import Invalid, OverLimit
from featsift_server.ingest.records import Limits

LABELS = ["red", "None", "dark blue", "a,b", "c;d", 'say "hi"', "two\nlines", "x|y", "Müller", "café", "#1", "it's"]
NAMES = ["age", "price (€)", "y", "a, b", "Größe", "x.1", "first name", "target", "=1+1", "T"]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]


@dataclass(frozen=True)
class Style:
    decimal: str
    thousands: str
    date: str
    missing: str

    def written(self, value):
        if value is None:
            return self.missing
        if isinstance(value, datetime):
            return value.strftime(self.date)
        if isinstance(value, str):
            return value
        return f"{value:,}".translate({ord(","): self.thousands, ord("."): self.decimal})


def random_table(rng):
    """The first column always shows the decimal mark, and each column of dates its order."""
    count, labels = rng.choice([6, 25, 150]), rng.sample(LABELS, 3)
    makers = [
        lambda: rng.randint(-5000, 2_000_000),
        lambda: rng.randint(0, 3),
        lambda: round(rng.gauss(0, 3000), 2),
        lambda: rng.choice(labels),
        lambda: datetime(2020, 1, 1) + timedelta(rng.randrange(1500)),
    ]
    first, *others = rng.sample(NAMES, rng.randint(2, 7))
    table = {first: [rng.randrange(100) + 0.25 for _ in range(count)]}
    for name in others:
        make, gaps = rng.choice(makers), rng.choice([0, 0.2])
        table[name] = [None if rng.random() < gaps else make() for _ in range(count)]
        table[name][-1] = datetime(2021, 3, 25) if make is makers[-1] else make()
    return table


def random_file(table, rng):
    decimal = rng.choice(".,")
    thousands = rng.choice(["", "", "," if decimal == "." else ".", "\u00a0"])
    style = Style(decimal, thousands, rng.choice(DATE_FORMATS), rng.choice(["", "NA", "?", "null"]))
    rows = [list(table), *([style.written(value) for value in row] for row in zip(*table.values(), strict=True))]
    delimiter = rng.choice(",;\t| " if style.missing else ",;\t|")
    if delimiter != " ":
        if rng.random() < 0.2:
            rows = [[str(at or ""), *row] for at, row in enumerate(rows)]
        if rng.random() < 0.2:
            rows = [[*row, ""] for row in rows]
        if rng.random() < 0.2:
            rows = [[f" {cell} " for cell in row] for row in rows]
        if rng.random() < 0.2:
            rows.insert(0, ["Yearly report", *[""] * rng.choice([0, len(rows[0]) - 1])])
    if rng.random() < 0.3:
        rows.insert(rng.randrange(len(rows)), [])
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n", "\r"])
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n"))
    data = (end.join(lines) + rng.choice(["", end])).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if rng.random() < 0.1 else data


@pytest.mark.parametrize("seed", range(10))
def test_random_tables_in_random_dialects_are_read_back_equal(read, small_chunks, seed):
    rng = random.Random(seed)
    for _ in range(15):
        table = random_table(rng)
        data = random_file(table, rng)
        assert read(data).cells == table


SAMPLES = [
    b"@relation r\n@attribute 'a b' real\n@attribute c {x,'y z'}\n@attribute d date\n"
    b"@data\n1,x,2024-01-02\n{0 2,1 'y z'}\n",
    b"+1 qid:3 1:0.5 3:2 # why\n-1 2:1e-1\n",
    b'{"a": 1, "b": {"c": "01/02/2024"}, "d": [1]}\n{"a": null, "e": true}\n',
]
PIECES = [
    *b"\" ' , ; { } [ ] : % # ? - . 0 99 1e999 \\ @data NA Total 31/02/24".split(),
    *(b"\t \n \r \0 \xff".split(b" ")),
]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 0, 1, 1, 5, 60])] = rng.choice([*PIECES, b" ", b"", rng.randbytes(1)])
    return bytes(data[: rng.choice([len(data), rng.randrange(len(data) + 1)])])


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_read_or_refused_cleanly(read, seed):
    rng, outcomes = random.Random(seed), 0
    for _ in range(50):
        data = damaged(rng.choice([*SAMPLES, random_file(random_table(rng), rng)]), rng)
        with suppress(Invalid, OverLimit):
            outcomes += read(data, limits=Limits(columns=10_000)).info.row_count > 0
    assert 0 < outcomes < 50
