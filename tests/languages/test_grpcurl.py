"""The recipe in docs/api.md, which has only reflection to go on."""

import json

import pytest

from tests.conftest import ROOT
from tests.docs.pages import runnable
from tests.docs.reader import follow
from tests.fixtures.calls import connect
from tests.languages.programs import need

pytestmark = pytest.mark.slow


def test_the_recipe_gets_the_selection_that_python_gets_and_an_errors_reason(server, wine_csv, tmp_path):
    need("grpcurl", "jq", "openssl")
    status, output = follow(runnable(ROOT / "docs" / "api.md"), tmp_path)
    assert status == 0, output
    with connect(server) as client:
        selected = client.select(wine_csv, "class", selector="mrmr", k=4).selected
    assert json.dumps(selected, separators=(",", ":")) in output.splitlines()
    assert '[1,"STATE_QUEUED"' in output
    assert '"reason": "UNKNOWN_COLUMN"' in output
