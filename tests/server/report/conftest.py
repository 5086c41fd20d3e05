import csv

import pytest

from benchmarks.serving import Served
from featsift_server.storage.database import Database
from tests.fixtures.calls import connect
from tests.server.report.pages import AWKWARD_NAMES, AWKWARD_PERIODS, AWKWARD_TARGET


@pytest.fixture(scope="session")
def reporting(with_unruly, tmp_path_factory):
    served = Served(tmp_path_factory.mktemp("reporting") / "home", env=with_unruly)
    yield served
    served.stop()


@pytest.fixture(scope="session")
def reporter(reporting):
    with connect(reporting) as client:
        yield client


@pytest.fixture
def stored(reporting):
    """The server's database, for rendering in the test's own process."""
    database = Database(f"sqlite:///{reporting.home / 'featsift.db'}")
    yield database
    database.close()


@pytest.fixture(scope="session")
def race(reporter, wine_csv):
    return reporter.compare(wine_csv, "class", ["ga", "mi-entropy", "unruly"], params={"unruly": {"fault": "raise"}})


@pytest.fixture(scope="session")
def awkward_series(reporter, wine_csv, tmp_path_factory):
    """Wine in three periods, with names that a page or a plot might obey or choke on, and a column that leaks."""
    header, *rows = csv.reader(wine_csv.read_text().splitlines())
    path = tmp_path_factory.mktemp("awkward") / "<img src=x> it's.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow([*AWKWARD_NAMES, *header[len(AWKWARD_NAMES) : -1], AWKWARD_TARGET, "leak", "when"])
        table.writerows([*row, row[-1], AWKWARD_PERIODS[at % 3]] for at, row in enumerate(rows))
    options = {"series": "</title><i>", "period_column": "when", "keep": AWKWARD_NAMES, "k": 8, "evaluate": True}
    return reporter.select(path, AWKWARD_TARGET, **options)
