"""The hooks. They only register things; a package offers them through the entry-point group `featsift`."""

from collections.abc import Sequence
from typing import Any

import pluggy

from featsift_sdk.plugins import Distance, Model, Selector, Sensitivity

hookimpl = pluggy.HookimplMarker("featsift")
hookspec = pluggy.HookspecMarker("featsift")


@hookspec
def featsift_selectors() -> Sequence[Selector[Any]]:
    """The selectors that this plugin adds."""
    return ()


@hookspec
def featsift_distances() -> Sequence[Distance]:
    """The distances that this plugin adds."""
    return ()


@hookspec
def featsift_sensitivities() -> Sequence[Sensitivity]:
    """The sensitivities that this plugin adds."""
    return ()


@hookspec
def featsift_models() -> Sequence[Model[Any]]:
    """The models that this plugin adds."""
    return ()
