"""The Node and Go examples against a real server."""

import os
import re
import subprocess

import numpy as np
import pytest

from tests.fixtures import unruly
from tests.fixtures.calls import connect, eventually

pytestmark = pytest.mark.slow


class Example:
    def __init__(self, command, folder):
        self.command, self.out, self.err, self.processes = command, folder / "out", folder / "err", []

    def start(self, served, data, *options, token=None):
        variables = os.environ | {"FEATSIFT_SERVER": served.address, "FEATSIFT_TOKEN": token or served.token}
        with self.out.open("w") as out, self.err.open("w") as err:
            command = [*self.command, "--target", "class", *options, data]
            self.processes.append(subprocess.Popen(command, env=variables, stdout=out, stderr=err))
        return self

    def said(self, words):
        return words in self.err.read_text()

    def selection(self):
        assert self.processes[-1].wait(200) == 0, self.err.read_text()
        return self.out.read_text().splitlines()

    def error(self):
        assert self.processes[-1].wait(200) == 1
        assert not self.out.read_text()
        return self.err.read_text().splitlines()[-1]


@pytest.fixture(params=["node", "go"])
def example(request, tmp_path):
    example = Example(request.getfixturevalue(request.param), tmp_path)
    yield example
    for process in example.processes:
        process.kill()
        process.wait()


def test_it_gets_the_selection_that_python_gets(example, server, wine_csv):
    with connect(server) as client:
        usual = client.select(wine_csv, "class", selector="mi-entropy", k=6)
        classic = client.select(wine_csv, "class", selector="mi-entropy", k=6, params={"preset": "classic"})
    assert usual.selected != classic.selected  # so parameters that went astray would show
    options = ["--selector", "mi-entropy", "-k", "6"]
    assert example.start(server, wine_csv, *options).selection() == usual.selected
    assert (
        example.start(server, wine_csv, *options, "--params", '{"preset": "classic"}').selection() == classic.selected
    )


@pytest.mark.parametrize("cut", ["stop", "kill"])
def test_it_sees_each_event_once_through_a_restart(example, start_server, wine_csv, tmp_path, cut):
    served = start_server(env=unruly.install(tmp_path / "plugin"), lease_seconds=2, workers=1)
    params = f'{{"steps": 10, "until": "{tmp_path / "go-on"}"}}'
    example.start(served, wine_csv, "--selector", "unruly", "--params", params)
    eventually(lambda: example.said("waiting"))
    getattr(served, cut)()
    eventually(lambda: example.said("resuming after event"))
    (tmp_path / "go-on").touch()
    served.start()

    selection = example.selection()
    with connect(served) as client:
        run = client.run(client.runs()[0])
    assert run.attempt > 1
    assert selection == run.selected
    assert re.findall(r"^#(\d+)", example.err.read_text(), re.M) == [str(n + 1) for n in range(run.last_sequence)]


def test_it_sends_a_file_of_several_chunks_and_reads_several_pages(example, start_server, tmp_path, rng):
    served = start_server(env=unruly.install(tmp_path / "plugin"), workers=1)
    table = np.column_stack([np.arange(500) % 2, rng.random((500, 1200))])
    header = ",".join(["class", *(f"größe_{n}" for n in range(1200))])
    np.savetxt(path := tmp_path / "wide.csv", table, "%.6g", ",", header=header, comments="", encoding="utf-8")
    assert path.stat().st_size > 4 * 2**20

    selection = example.start(served, path, "--selector", "unruly", "-k", "1100").selection()
    with connect(served) as client:
        assert client.dataset("wide.csv").row_count == 500
        assert selection == client.run(client.runs()[0]).selected
    assert len(selection) == 1100
    assert example.start(served, path, token="wrong").error().startswith("error: BAD_TOKEN: ")


def test_it_shows_the_reason_of_a_refusal(example, server, wine_csv):
    error = example.start(server, wine_csv, "--target", "clas").error()
    assert re.fullmatch(r'error: UNKNOWN_COLUMN: .*"clas".*"class".*', error)


def test_it_shows_the_reason_of_a_run_that_fails(example, server, tmp_path):
    (path := tmp_path / "one.csv").write_text("x,class\n" + "".join(f"{n % 7 / 3},a\n" for n in range(30)))
    assert example.start(server, path, "--selector", "mi-entropy").error().startswith("error: ONE_CLASS: ")
    assert example.said("#1 ")


def test_it_names_a_file_that_is_absent(example, server, tmp_path):
    assert re.fullmatch(r"error: .*absent\.csv.*", example.start(server, tmp_path / "absent.csv").error())
