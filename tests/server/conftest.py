import pytest

from benchmarks.serving import Served
from tests.fixtures import unruly
from tests.fixtures.calls import connect


@pytest.fixture(scope="session")
def with_unruly(tmp_path_factory):
    return unruly.install(tmp_path_factory.mktemp("plugins"))


@pytest.fixture(scope="session")
def service(new_database, with_unruly, tmp_path_factory):
    """A server that many tests share, on each kind of database."""
    served = Served(tmp_path_factory.mktemp("service") / "home", database_url=new_database(), env=with_unruly)
    yield served
    served.stop()


@pytest.fixture
def client(service):
    with connect(service) as client:
        yield client
