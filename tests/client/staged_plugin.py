"""Selectors whose course a test controls, installed on a test's own server."""

import time
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from featsift_sdk import NoParams, Selection, Selector, hookimpl


class GateParams(BaseModel):
    gate: str


class Gated(Selector[GateParams]):
    """Holds the first two columns as its best until the file `gate` exists, then picks three."""

    name = "gated"

    def select(self, problem, params, context):
        while not Path(params.gate).exists():
            context.report(0.5, "at the gate", best=Selection(np.arange(2), size=2), best_score=0.25)
            time.sleep(0.01)
        return Selection(np.arange(3), size=3)


class Raising(Selector[NoParams]):
    """Fails."""

    name = "raising"

    def select(self, problem, params, context):
        raise RuntimeError("out of [bold]luck")


@hookimpl
def featsift_selectors():
    return [Gated(), Raising()]
