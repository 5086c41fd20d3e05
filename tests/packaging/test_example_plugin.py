"""A plugin author's path, with featsift installed from a wheel in an environment outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.docs.pages import runnable

pytestmark = pytest.mark.slow

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "faulty"
version = "1"

[project.entry-points.featsift]
unimportable = "faulty.unimportable"
crashing = "faulty"
"""
CRASHING = """
from featsift_sdk import Selector, hookimpl

class Crashing(Selector):
    name = "crashing"

    def select(self, problem, params, context):
        return {}["the key that is not there"]

@hookimpl
def featsift_selectors():
    return [Crashing()]
"""
WINE = "examples/wine.csv --target class"


class Environment:
    """It has a featsift of its own, and borrows the libraries from the one that runs the tests."""

    def __init__(self, folder):
        self.folder, home = folder, folder / "venv"
        venv.create(home, with_pip=True, symlinks=True)
        self.variables = os.environ | {"PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        self.variables |= {"FEATSIFT_HOME": str(folder / "home"), "PYTHONPATH": ""}
        shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("node_modules"))
        self.run(f"pip install --no-deps {shlex.quote(str(ROOT))}")
        (next(home.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def run(self, script, status=0):
        done = subprocess.run(
            ["bash", "-ec", script], cwd=self.folder, env=self.variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def json(self, arguments, status=0):
        return json.loads(self.run(f"featsift {arguments} --json", status))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return Environment(tmp_path_factory.mktemp("author"))


@pytest.fixture(scope="module")
def with_plugins(environment):
    package = environment.folder / "faulty" / "faulty"
    package.mkdir(parents=True)
    (package.parent / "pyproject.toml").write_text(PROJECT)
    (package / "__init__.py").write_text(CRASHING)
    (package / "unimportable.py").write_text("import a_library_that_is_absent")
    environment.run("pip install --no-deps ./examples/plugin ./faulty")
    return environment


def test_the_tutorial_works_from_top_to_bottom(tmp_path):
    steps = [block.code for block in runnable(ROOT / "docs" / "plugins.md")]
    environment = Environment(tmp_path)
    assert "flavanoids" in "".join(map(environment.run, steps))
    selector = Path("featsift_gini", "selector.py")
    assert (tmp_path / "featsift-gini" / selector).read_text() == (ROOT / "examples/plugin" / selector).read_text()


def test_nothing_is_imported_from_the_checkout(with_plugins):
    paths = with_plugins.run("python -c 'import featsift_gini as a, featsift_sdk as b; print(a.__file__, b.__file__)'")
    assert paths.count(str(with_plugins.folder / "venv")) == 2


def test_selectors_lists_the_plugin_with_its_parameters_and_the_failure_with_its_error(with_plugins):
    listing = " ".join(with_plugins.run("featsift selectors").split())
    assert "gini" in listing
    assert "a_library_that_is_absent" in listing
    assert "How many bins" in with_plugins.run("featsift selectors gini")


def test_the_selector_runs_with_checked_parameters_and_is_evaluated(with_plugins):
    result = with_plugins.json(f"select {WINE} --selector gini -k 3 --set bins=4 --evaluate")["result"]
    assert len(result["selected"]) == 3
    assert result["evaluation"]["score"] > 0.85
    assert "bins" in with_plugins.run(f"featsift select {WINE} --selector gini --set bins=1 2>&1", status=2)


def test_built_in_selectors_use_the_plugins_distance_and_sensitivity(with_plugins):
    searched = with_plugins.json(f"select {WINE} --selector ga -k 3 --set distances=chebyshev")["result"]
    assert searched["details"]["distance"] == "chebyshev"
    assert searched["details"]["fitness"] > 0.8
    period = with_plugins.json(f"select {WINE} --series wines -k 3 --set sensitivity=gini")["result"]
    assert period["selected"][0] == with_plugins.json(f"select {WINE} --selector gini -k 1")["result"]["selected"][0]


def test_the_example_passes_its_conformance_test(with_plugins):
    assert "1 passed" in with_plugins.run("python -m pytest examples/plugin")


def test_a_plugins_traceback_reaches_its_author_through_show(with_plugins):
    failed = with_plugins.json(f"select {WINE} --selector crashing -k 2", status=1)
    shown = with_plugins.run(f"featsift show {failed['id']} 2>&1 || true")
    assert "Traceback" in shown
    assert 'return {}["the key that is not there"]' in shown
