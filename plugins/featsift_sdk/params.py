"""Bases for a plugin's parameters. Any pydantic model will do; these cover two common cases."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator


class NoParams(BaseModel):
    """For a plugin that has nothing to set."""

    model_config = ConfigDict(defer_build=True)


class PresetParams(BaseModel):
    """Parameters with a second set of values, `classic`, that `preset=classic` puts in place of the defaults."""

    # A run builds the validator of its own selector only.
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)

    classic: ClassVar[Mapping[str, Any]] = {}

    preset: Literal["default", "classic"] = Field(
        "default", description="`classic` sets the other parameters to the method as first described."
    )

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and given.get("preset") == "classic":
            return {**cls.classic, **given}
        return given
