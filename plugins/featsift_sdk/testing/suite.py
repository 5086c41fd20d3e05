"""Runs every rule, and reports all that are broken."""

from collections.abc import Iterable, Mapping
from typing import Any

from featsift_engine.registry import installed
from featsift_sdk import Selector
from featsift_sdk.testing import rules as rule
from featsift_sdk.testing.trial import Trial

RULES = {
    check.__name__: check
    for check in (
        rule.determinism,
        rule.k,
        rule.forced_columns,
        rule.missing_values,
        rule.constant_columns,
        rule.targets_and_weights,
        rule.cancel,
        rule.resume,
        rule.unchanged_input,
    )
}


def check_selector(
    selector: Selector[Any] | str, params: Mapping[str, Any] | None = None, rules: Iterable[str] = tuple(RULES)
) -> None:
    """Raise an `AssertionError` that names each broken rule, with the first one's traceback as its cause.

    `selector` is an instance, or the name of an installed one. It runs through the engine, on small generated tables.
    """
    trial = Trial(installed().selector(selector) if isinstance(selector, str) else selector, params or {})
    broken: dict[str, Exception] = {}
    for name, check in [(name, RULES[name]) for name in rules]:
        try:
            check(trial)
        except Exception as error:
            broken[name] = error
    if broken:
        lines = [f"  {name}: {_complaint(error)}" for name, error in broken.items()]
        raise AssertionError("\n".join([f"{trial.selector.name} does not conform:", *lines])) from next(
            iter(broken.values())
        )


def _complaint(error: Exception) -> str:
    said = str(error) if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
    return " ".join([said, *getattr(error, "__notes__", ())])
