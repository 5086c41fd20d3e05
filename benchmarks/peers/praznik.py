"""praznik, in an R process that stays up between calls."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

RSCRIPT = Path(__file__).parents[2] / ".venv-r" / "bin" / "Rscript"
METHODS = {"mi": "MIM", "mrmr": "MRMR", "jmi": "JMI", "cmim": "CMIM"}


class Praznik:
    def __init__(self, process: subprocess.Popen) -> None:
        self.process = process

    def load(self, values: np.ndarray, classes: np.ndarray, as_codes: bool = False) -> None:
        """Makes the data frame, so that timing `select` leaves that out."""
        with tempfile.NamedTemporaryFile() as file:
            np.vstack([classes, values.T], dtype=np.float64).tofile(file.name)
            self._ask("load", file.name, len(values), as_codes)

    def make_frame(self) -> None:
        self._ask("frame")

    def select(self, selector: str, k: int, threads: int) -> tuple[np.ndarray, np.ndarray]:
        """The picks, and the criterion of each in bits."""
        picks, scores = np.array(self._ask(METHODS[selector], k, threads).split(), float).reshape(2, -1)
        return picks.astype(int), scores

    def _ask(self, *words: object) -> str:
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise RuntimeError(f"R ended on {words}")
        return line


@contextmanager
def praznik() -> Iterator[Praznik]:
    # Unbound, its threads can share one core and run five times slower.
    environment = os.environ | {"OMP_PROC_BIND": "true"}
    command = [RSCRIPT, Path(__file__).with_suffix(".R")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        yield Praznik(process)
