import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from featsift_migrations import REVISIONS, VERSION_TABLE
from featsift_migrations.upgrade import configuration
from featsift_server.errors import Conflict
from featsift_server.storage.migrate import open_database
from featsift_server.storage.schema import metadata


def test_the_migrations_make_the_declared_schema(database):
    with database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_every_revision_is_listed():
    scripts = ScriptDirectory.from_config(configuration()).walk_revisions()
    assert tuple(script.revision for script in scripts) == REVISIONS[::-1]


def test_a_newer_database_is_refused_untouched(database):
    with database.write() as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(Conflict, match="upgrade featsift"):
        open_database(database.engine.url.render_as_string(hide_password=False))
    assert database.rows(text(f"SELECT * FROM {VERSION_TABLE}")) == [{"version_num": "9999"}]


def test_processes_that_start_together_migrate_once(new_database):
    script = "import sys, alembic; from featsift_server.storage import migrate; print(flush=True); input()"
    command = [sys.executable, "-c", f"{script}; migrate.open_database(sys.argv[1]).close()", new_database()]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
    for process in processes:
        process.communicate()
    assert [process.returncode for process in processes] == [0, 0, 0]
