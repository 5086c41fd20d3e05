"""The installed plugins and their parameters."""

import json
from typing import Any

from featsift.messages import as_dict
from featsift.views.blocks import Block, Grid, Line, section
from featsift_api.v1.selector_pb2 import ListSelectorsResponse, Selector

BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
KINDS = {"distance": "Distances", "sensitivity": "Sensitivities", "model": "Models"}


def overview(installed: ListSelectorsResponse) -> list[Block]:
    rows = []
    for each in installed.selectors:
        rows.append((each.name, _summary(each)))
        if parameters := sorted(as_dict(each.params_schema).get("properties", {})):
            rows.append(("", f"--set {', '.join(parameters)}"))
    blocks: list[Block] = [Line("Selectors", "strong"), Grid((), rows, "lw")]
    for kind, title in KINDS.items():
        plugins = [(each.name, _summary(each)) for each in installed.plugins if each.kind == kind]
        blocks += section(title, Grid((), plugins, "lw"))
    failures = [(each.name, each.package, each.error) for each in installed.failures]
    blocks += section("Failed to load", Grid((), failures, "llw"))
    return blocks + section("", Line("`featsift selectors NAME` explains a selector's parameters.", "faint"))


def selector(chosen: Selector) -> list[Block]:
    schema = as_dict(chosen.params_schema)
    rows = [
        (name, _literal(field["default"]) if "default" in field else "", _explained(field, schema))
        for name, field in sorted(schema.get("properties", {}).items())
    ]
    accepts = f" · handles {', '.join(chosen.accepts).replace('_', ' ')}" if chosen.accepts else ""
    return [
        Line(f"{chosen.name}: {' '.join(chosen.description.split())}", "strong"),
        Line(f"{chosen.package} {chosen.version}{accepts}", "faint"),
        *section("", Grid(("--set", "default", ""), rows, "lww") if rows else Line("It has no parameters.")),
    ]


def _summary(plugin: Any) -> str:
    first = " ".join(plugin.description.split("\n\n")[0].split())
    return first if plugin.package in ("", "featsift") else f"{first} (from {plugin.package} {plugin.version})"


def _explained(field: dict[str, Any], schema: dict[str, Any]) -> str:
    return f"{field.get('description', '')} ({_values(field, schema)})".strip()


def _values(field: dict[str, Any], schema: dict[str, Any]) -> str:
    """What a JSON Schema allows, in a few words."""
    if "$ref" in field:
        field = schema["$defs"][field["$ref"].rpartition("/")[2]]
    if "anyOf" in field:
        return " or ".join(_values(option, schema) for option in field["anyOf"])
    if "enum" in field or "const" in field:
        return " | ".join(map(_literal, field.get("enum") or [field["const"]]))
    bounds = ", ".join(f"{sign} {field[key]}" for key, sign in BOUNDS.items() if key in field)
    return f"{field.get('type', 'any')} {bounds}".strip().replace("array", "list")


def _literal(value: Any) -> str:
    """As it would be typed after --set KEY=."""
    return value if isinstance(value, str) else json.dumps(value)
