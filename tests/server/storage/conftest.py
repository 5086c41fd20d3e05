import pytest

from featsift_server.storage.migrate import open_database


@pytest.fixture
def database(new_database):
    opened = open_database(new_database())
    yield opened
    opened.close()
