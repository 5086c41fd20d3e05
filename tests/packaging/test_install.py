"""featsift as pip installs it, used from a folder that has nothing to do with the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from tests.conftest import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
SELECT = "featsift select wine.csv --target class --selector mi-entropy -k 3 --json"


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class User:
    """An empty environment, and a folder with a table in it."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "venv"
        venv.create(self.home, symlinks=True)
        shutil.copy(ROOT / "examples" / "wine.csv", folder)
        self.variables = os.environ | {"PATH": f"{self.home / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        self.variables |= {"FEATSIFT_HOME": str(folder / "home"), "PYTHONPATH": ""}
        self.variables.pop("NUMBA_CACHE_DIR", None)

    def pip(self, *arguments):
        output(sys.executable, "-m", "pip", "--python", self.home / "bin" / "python", *arguments)

    def run(self, script):
        return output("bash", "-ec", script, cwd=self.folder, env=self.variables)

    def selects(self):
        assert self.run("command -v featsift").startswith(str(self.home))
        assert self.run("python -c 'import featsift_server as it; print(it.__file__)'").startswith(str(self.home))
        return json.loads(self.run(SELECT))["result"]["selected"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as git would commit it."""
    folder = tmp_path_factory.mktemp("repository")
    for name in output("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"
    output("bash", "-ec", f"git init; git add .; {git} commit --no-verify -m all", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def user(wheel, tmp_path_factory):
    """Has only what the wheel asks for, so that a dependency that it fails to declare is missed."""
    user = User(tmp_path_factory.mktemp("user"))
    user.pip("install", "--no-compile", wheel)
    return user


@pytest.fixture(scope="module")
def expected(wine_csv):
    command = Path(sysconfig.get_path("scripts"), "featsift"), *SELECT.split()[1:]
    return json.loads(output(*command, cwd=wine_csv.parent))["result"]["selected"]


def test_the_wheel_holds_every_file_of_every_package_and_nothing_else(wheel):
    paths = {path: (ROOT / package).parent for package in PACKAGES for path in (ROOT / package).rglob("*")}
    files = [path.relative_to(root) for path, root in paths.items() if path.is_file()]
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names == {file.as_posix() for file in files if "__pycache__" not in file.parts}


def test_the_wheel_holds_the_protos_the_types_the_migrations_the_templates_and_the_licence(wheel):
    patterns = [
        "featsift_api/v1/run.proto",
        "featsift_migrations/versions/0001_*.py",
        "featsift_server/report/*/*.html*",
    ]
    patterns += ["*.dist-info/licenses/LICENSE", *(f"{Path(package).name}/py.typed" for package in PACKAGES)]
    with zipfile.ZipFile(wheel) as archive:
        paths = list(map(Path, archive.namelist()))
    assert not [pattern for pattern in patterns if not any(path.match(pattern) for path in paths)]


def test_select_works_from_the_wheel(user, expected):
    assert user.selects() == expected


def test_the_default_selector_a_report_and_every_built_in_plugin_work_from_the_wheel(user):
    assert not json.loads(user.run("featsift selectors --json"))["failures"]
    user.run("featsift select wine.csv --target class --report report.html --output selected.parquet")
    assert "flavanoids" in (user.folder / "report.html").read_text("utf-8")


def test_version_is_the_projects(user):
    assert PROJECT["project"]["version"] in user.run("featsift --version").split()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("sele", ["select", "selectors"]), ("select --tar", ["--target"]), ("select --selector mi-e", ["mi-entropy"])],
)
def test_bash_completes(user, typed, offered):
    script = f"""
        eval "$(featsift completion bash)"
        COMP_WORDS=(featsift {typed}) COMP_CWORD={len(typed.split())}
        $(complete -p featsift | grep -o '_featsift\\w*') featsift
        echo "${{COMPREPLY[@]}}"
    """
    assert user.run(script).split() == offered


def test_select_works_from_a_git_url(user, repository, expected, tmp_path):
    """It borrows the libraries, which the wheel has already proven."""
    other = User(tmp_path)
    other.pip("install", "--no-deps", f"git+file://localhost{repository}")
    libraries = next(user.home.glob("lib/*/site-packages"))
    (next(other.home.glob("lib/*/site-packages")) / "libraries.pth").write_text(str(libraries))
    assert other.selects() == expected
