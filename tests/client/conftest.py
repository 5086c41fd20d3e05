import json
import socket
import subprocess
from contextlib import ExitStack

import pytest
from click.testing import CliRunner

import featsift
from benchmarks.serving import FEATSIFT, Served
from featsift.cli import main
from tests.fixtures import unruly


@pytest.fixture(scope="session")
def staged_env(tmp_path_factory):
    """The environment of a process that has the selector `unruly` installed, and a plugin that cannot load."""
    folder = tmp_path_factory.mktemp("plugins")
    (record := folder / "broken-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[featsift]\nbroken = no_such_module\n")
    return unruly.install(folder)


@pytest.fixture(scope="session")
def staged(tmp_path_factory, staged_env):
    """The server of these tests. It is theirs alone, since they list its runs and ask for the last."""
    served = Served(tmp_path_factory.mktemp("staged") / "home", env=staged_env)
    yield served
    served.stop()


@pytest.fixture(scope="session")
def client(staged):
    with featsift.Client(staged.address, staged.token) as client:
        yield client


@pytest.fixture(scope="session")
def wine_run(client, wine_csv):
    return client.select(wine_csv, "class", selector="anova", k=3, evaluate=True)


@pytest.fixture
def gate(tmp_path):
    """Touch it to let a run that waits for it finish."""
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()


@pytest.fixture
def closed_address():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def spawn():
    """Starts a command in a process of its own, which does not outlive the test."""
    with ExitStack() as stack:

        def start(*words, **options):
            process = stack.enter_context(subprocess.Popen([FEATSIFT, *map(str, words)], **options))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def cli(staged, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0, input=None, **env):
        env = {"FEATSIFT_SERVER": staged.address, "FEATSIFT_TOKEN": staged.token, **env}
        result = CliRunner().invoke(main, list(map(str, words)), input=input, env=env, catch_exceptions=False)
        assert result.exit_code == status, result.output
        result.json = lambda: json.loads(result.stdout)
        return result

    return run
