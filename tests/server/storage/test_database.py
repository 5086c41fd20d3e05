"""Opening a database, and scrubbing it."""

import sqlite3
from contextlib import closing

import pytest

from featsift_server.errors import Invalid
from featsift_server.storage.database import BUSY_SECONDS, Database
from featsift_server.storage.migrate import open_database


@pytest.mark.parametrize("password", ["the@secret", "the@whole/secret"])
def test_a_password_with_a_bare_at_sign_is_not_taken_for_the_host(password):
    with pytest.raises(Invalid, match="%40") as raised:
        Database(f"postgresql://user:{password}@127.0.0.1/name")
    assert "secret" not in str(raised.value)


@pytest.mark.timeout(BUSY_SECONDS / 2)
def test_scrubbing_does_not_wait_out_an_analysts_query(tmp_path):
    path = tmp_path / "featsift.db"
    with closing(open_database(f"sqlite:///{path}")) as database, closing(sqlite3.connect(path)) as analyst:
        analyst.execute("BEGIN")
        analyst.execute("SELECT * FROM runs").fetchall()
        database.scrub()
        with database.write() as connection:
            assert connection.exec_driver_sql("PRAGMA busy_timeout").scalar() == BUSY_SECONDS * 1000
