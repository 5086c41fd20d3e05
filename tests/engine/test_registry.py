from importlib.metadata import EntryPoint

import pytest

from featsift_engine.registry import discover
from featsift_sdk import Refusal


def test_every_built_in_loads():
    registry = discover()
    assert [failure for failure in registry.failures if failure.package == "featsift"] == []
    assert {"auto", "ga", "mi-entropy", "periodic", "scale-bound"} <= set(registry.entries["selector"])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import nothing_of_the_kind", "ModuleNotFoundError"),
        ("raise SystemExit(1)", "SystemExit"),
        ("from featsift_selectors.ga import featsift_selectors", 'name "ga" is taken by featsift'),
        ("from featsift_sdk import hookimpl\n@hookimpl\ndef featsift_selector(): ...", "unknown hook"),
        ("from featsift_sdk import hookimpl\n@hookimpl\ndef featsift_selectors(): return [3]", "not an instance"),
    ],
)
def test_a_faulty_plugin_is_listed_with_its_error_and_changes_nothing(source, words, tmp_path, monkeypatch):
    (tmp_path / f"{tmp_path.name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    registry = discover()
    before = dict(registry.entries["selector"])
    registry.load(EntryPoint("faulty", tmp_path.name, "featsift"), "package", "1.0")
    assert registry.entries["selector"] == before
    with pytest.raises(Refusal, match=words):
        registry.selector("faulty")
