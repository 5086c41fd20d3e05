"""The .proto files, and the reference that is made from them."""

import importlib
import subprocess

import pytest

from proto import reference
from tests.conftest import ROOT
from tests.languages.programs import need

FILES = [
    importlib.import_module(f"featsift_api.v1.{path.stem}_pb2").DESCRIPTOR
    for path in sorted(ROOT.glob("proto/featsift_api/v1/*.proto"))
]


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.render(reference.definitions()), "run `make proto`"


def test_the_reference_has_all_that_the_compiler_found():
    compiled = {}
    for file in FILES:
        compiled |= {name: list(each.methods_by_name) for name, each in file.services_by_name.items()}
        compiled |= {name: list(each.fields_by_name) for name, each in file.message_types_by_name.items()}
        compiled |= {name: list(each.values_by_name) for name, each in file.enum_types_by_name.items()}
    listed = {each.name: sorted(row[0] for row in each.rows) for each in reference.definitions()}
    assert listed == {name: sorted(members) for name, members in compiled.items()}


def uncommented(definitions):
    members = [f"{each.name}.{row[0]}" for each in definitions for row in each.rows if not row[-1]]
    return [each.name for each in definitions if not each.comment] + members


def test_everything_has_a_comment():
    assert not uncommented(reference.definitions())


def test_a_missing_comment_is_noticed(tmp_path):
    (path := tmp_path / "bare.proto").write_text("message Bare {\n// Said.\nbool said = 1;\nbool unsaid = 2;\n}\n")
    assert uncommented(reference.read(path)) == ["Bare", "Bare.unsaid"]


def test_every_file_names_the_same_go_and_java_packages():
    packages = {(file.GetOptions().go_package, file.GetOptions().java_package) for file in FILES}
    assert packages == {("featsift/api/v1;featsiftv1", "io.featsift.api.v1")}


@pytest.mark.slow
def test_buf_finds_nothing_to_mend():
    need("buf")
    subprocess.run(["buf", "lint"], cwd=ROOT / "proto", check=True)
