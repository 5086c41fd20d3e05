"""`mi-entropy`: fuzzy mutual information, with a test for redundancy."""

from featsift_sdk import hookimpl
from featsift_selectors.mi_entropy.selector import MiEntropy, MiEntropySensitivity


@hookimpl
def featsift_selectors() -> list[MiEntropy]:
    return [MiEntropy()]


@hookimpl
def featsift_sensitivities() -> list[MiEntropySensitivity]:
    return [MiEntropySensitivity()]
