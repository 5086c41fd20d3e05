"""A checkpoint as bytes. Nothing is pickled, so that a database can never hold code."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def encode(state: Mapping[str, Any]) -> bytes:
    """One line of JSON, then its arrays in NumPy's own format."""
    arrays = io.BytesIO()

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"a checkpoint holds arrays and JSON values, not {type(value).__name__}")
        offset = arrays.tell()
        np.save(arrays, value, allow_pickle=False)
        return {"__array_at__": offset}

    return json.dumps(dict(state), default=set_aside).encode() + b"\n" + arrays.getvalue()


def decode(data: bytes) -> dict[str, Any]:
    text, _, rest = data.partition(b"\n")
    arrays = io.BytesIO(rest)

    def put_back(value: dict[str, Any]) -> Any:
        if "__array_at__" not in value:
            return value
        arrays.seek(value["__array_at__"])
        return np.load(arrays, allow_pickle=False)

    state: dict[str, Any] = json.loads(text, object_hook=put_back)
    return state
