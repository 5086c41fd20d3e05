"""Checking a user's parameters against a plugin's model of them."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from featsift_engine.names import no_such
from featsift_sdk import Model, Refusal, Selector


def resolve_params(plugin: Selector[Any] | Model[Any], given: Mapping[str, Any] | None) -> BaseModel:
    given = given or {}
    known = [field.alias or name for name, field in plugin.params_type.model_fields.items()]
    for key in given:
        if key not in known:
            if key == "k":
                raise Refusal(
                    "UNKNOWN_PARAMETER", f"k is a setting of the run, not a parameter of {plugin.name}; use -k"
                )
            raise Refusal("UNKNOWN_PARAMETER", no_such("parameter", key, known, plugin.name))
    try:
        return plugin.params_type.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        complaint = first["msg"].removeprefix("Value error, ")
        subject = f"parameter {first['loc'][0]}={first['input']!r}" if first["loc"] else "the parameters"
        message = f"{subject} of {plugin.name}: {complaint[:1].lower()}{complaint[1:]}"
        raise Refusal("BAD_PARAMETER", message) from None
