"""The worker's end of the pipe."""

import os
import sys
import threading
from collections.abc import Iterator
from queue import SimpleQueue
from typing import Any

from featsift_server.worker.pipe import Kind, Pipe


class Link:
    """It takes over standard input and output, and ends the process as soon as the server closes them."""

    def __init__(self) -> None:
        incoming, outgoing = os.dup(0), os.dup(1)
        self.pipe = Pipe(os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb"))
        if sys.platform != "win32":  # a plugin's child that held the pipe open would hide this process's death
            os.register_at_fork(after_in_child=lambda: os.dup2(2, outgoing))
        # What a plugin prints goes to standard error, and it finds nothing to read.
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        sys.stdout = sys.stderr
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._job, self._stopped_job = 0, -1
        threading.Thread(target=self._listen, daemon=True).start()

    def next_job(self) -> tuple[str, dict[str, Any]]:
        self._job, name, arguments = self._inbox.get()
        return name, arguments

    def should_stop(self) -> bool:
        return self._job == self._stopped_job

    def dataset(self, dataset_id: str) -> Iterator[bytes]:
        """Read it to the end, or its chunks will be taken for the next job."""
        self.pipe.send(Kind.NEED, dataset_id)
        return iter(self._inbox.get, b"")

    def _listen(self) -> None:
        try:
            while True:
                kind, payload = self.pipe.receive()
                if kind is Kind.STOP:
                    self._stopped_job = payload
                else:
                    self._inbox.put(payload)
        finally:
            os._exit(0)
