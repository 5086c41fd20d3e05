"""The example clients, each built outside the checkout from the .proto files alone."""

import os
import shutil
import subprocess

import pytest

from tests.conftest import ROOT
from tests.languages.go_modules import offline_go
from tests.languages.programs import need

LEFTOVERS = shutil.ignore_patterns("node_modules", "package-lock.json", "api", "go.sum")


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("languages")
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=LEFTOVERS)
    shutil.copytree(ROOT / "proto", folder / "proto", ignore=shutil.ignore_patterns("*.py", "*.pyi", "__pycache__"))
    return folder


@pytest.fixture(scope="session")
def node(workshop):
    need("node", "npm")
    subprocess.run(["npm", "install", "--no-audit"], cwd=workshop / "examples/node", check=True)
    return ["node", workshop / "examples/node/select.js"]


@pytest.fixture(scope="session")
def go(workshop):
    need("go", "protoc", "protoc-gen-go", "protoc-gen-go-grpc")
    script = """
        protoc -I ../../proto --go_out=module=featsift:. --go-grpc_out=module=featsift:. ../../proto/*/v1/*.proto
        go mod tidy
        go build -o select
        test -z "$(gofmt -l ./*.go)"
    """
    subprocess.run(
        ["bash", "-exc", script], cwd=workshop / "examples/go", env=os.environ | offline_go(workshop), check=True
    )
    return [workshop / "examples/go/select"]
