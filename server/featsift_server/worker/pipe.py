"""Messages between a server and its own worker: a kind and plain data. No client's bytes are ever unpickled."""

import pickle
import threading
from enum import StrEnum, auto
from typing import IO, Any


class Kind(StrEnum):
    # To the worker.
    JOB = auto()  # (number, name, arguments)
    STOP = auto()  # the job's number, so that a late one stops no other
    CHUNK = auto()  # of a dataset; empty after the last
    # To the server.
    NEED = auto()  # a dataset's id
    PART = auto()  # of the answer: progress, or the next bytes of a file
    DONE = auto()
    FAILED = auto()


class Pipe:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing, self._sending = incoming, outgoing, threading.Lock()

    def send(self, kind: Kind, payload: Any) -> None:
        data = pickle.dumps((kind.value, payload), pickle.HIGHEST_PROTOCOL)
        with self._sending:
            self._outgoing.write(data)
            self._outgoing.flush()

    def receive(self) -> tuple[Kind, Any]:
        try:
            kind, payload = pickle.load(self._incoming)
        except pickle.UnpicklingError:  # the other end died in the middle of a message
            raise EOFError from None
        return Kind(kind), payload
