"""The way in from Python."""

import os
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

from featsift.connection import Connection
from featsift.endpoint import Endpoint, find_endpoint
from featsift.errors import NotFoundError, RunStopped, issue_warnings
from featsift.messages import Names, Options, settings
from featsift.roles import with_roles
from featsift.run import Run
from featsift.services.outputs import Outputs
from featsift.services.series import Series
from featsift.views.progress import showing_progress
from featsift.views.tracker import Tracker
from featsift_api.v1.run_pb2 import Event
from featsift_api.v1.selector_pb2 import ListSelectorsRequest, ListSelectorsResponse
from featsift_api.v1.selector_pb2_grpc import SelectorServiceStub
from featsift_api.v1.settings_pb2 import Settings

OnEvent = Callable[[Event], object] | None


class Client(Outputs, Series):
    """Talks to the server at `address` (HOST:PORT, or FEATSIFT_SERVER); with none, to a private one that it starts.

    `token` defaults to FEATSIFT_TOKEN, and on loopback to the home's. TLS is on for other machines, or with a
    `ca_file`, unless `tls` says otherwise. A watcher waits `patience` seconds for a lost server to come back.
    """

    def __init__(
        self,
        address: str | None = None,
        token: str | None = None,
        *,
        tls: bool | None = None,
        ca_file: str | Path | None = None,
        patience: float = 600.0,
    ) -> None:
        resources = ExitStack()
        self._close = weakref.finalize(self, resources.close)
        if address := address or os.environ.get("FEATSIFT_SERVER"):
            endpoint = find_endpoint(address, token, tls, ca_file)
        else:
            from featsift.hosting import start_embedded

            embedded = start_embedded(warm=True)
            resources.callback(embedded.stop)
            endpoint = Endpoint(embedded.address, embedded.token)
        self._connection = Connection(endpoint, patience)
        resources.callback(self._connection.channel.close)

    @property
    def connected(self) -> bool:
        """False while a watcher waits for a lost server."""
        return not self._connection.lost

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def select(
        self,
        data: Any,
        target: Any = None,
        *,
        on_event: OnEvent = None,
        progress: bool | None = None,
        **options: Unpack[Options],
    ) -> Run:
        """Selects the columns of `data` that predict `target`, and waits for the answer.

        `data` is a path, a data frame, an array, or a stored dataset (`"@name"`). `target` is a column's name, several
        names, or beside a table in memory the values themselves.
        """
        with (
            _tracking(progress, on_event, "reading the table") as tracker,
            self._ours(self._prepared(data, target, options), tracker) as queued,
        ):
            run = self._follow(queued, 0, on_event, tracker)
        return _warned(run)

    def compare(
        self,
        data: Any,
        target: Any = None,
        selectors: Names = (),
        *,
        on_event: OnEvent = None,
        progress: bool | None = None,
        **options: Unpack[Options],
    ) -> Run:
        """Races selectors on shared folds; see `result.leaderboard`. `params` holds a dict for each selector."""
        options["compare"], options["contestants"] = True, selectors
        return self.select(data, target, on_event=on_event, progress=progress, **options)

    def start(self, data: Any, target: Any = None, **options: Unpack[Options]) -> Run:
        """As `select`, but returns as soon as the run is queued."""
        with self._ours(self._prepared(data, target, options), Tracker()) as queued:
            return queued

    def resume(self, run: Run | str, *, on_event: OnEvent = None, progress: bool | None = None) -> Run:
        """Takes a cancelled or interrupted run on from its checkpoint, and waits for the answer."""
        with _tracking(progress, on_event) as tracker, self._ours(partial(self._requeue, run), tracker) as queued:
            run = self._follow(queued, queued.last_sequence, on_event, tracker)
        return _warned(run)

    def wait(self, run: Run | str, *, after: int = 0, on_event: OnEvent = None, progress: bool | None = None) -> Run:
        """Waits for a run to end, and raises if it failed. Ctrl-C ends the wait, not the run.

        `progress` shows on standard error or in a notebook; by default, where someone is looking and `on_event` is not.
        """
        with _tracking(progress, on_event) as tracker:
            run = self._follow(run, after, on_event, tracker)
        return _warned(run)

    def selectors(self, name: str = "") -> ListSelectorsResponse:
        """The server's `selectors` with their parameters, its other `plugins`, and any `failures` to load."""
        stub = SelectorServiceStub(self._connection.channel)
        return self._connection.call(stub.ListSelectors, ListSelectorsRequest(name=name))

    def _follow(self, run: Run | str, after: int, on_event: OnEvent, tracker: Tracker) -> Run:
        ended = None
        for event in self.watch(run, after=after):
            tracker.take_event(event)
            if on_event:
                on_event(event)
            ended = Run(event.run) if event.HasField("run") else None
        ended = ended or self.run(run)
        ended.raise_if_failed()
        return ended

    def _prepared(self, data: Any, target: Any, options: Options) -> Callable[[], Run]:
        """Stores the table, and returns the call that queues a run on it."""
        data, given = with_roles(data, {**options, "target": target})
        wanted = settings(given.pop("target"), given)
        dataset = self._store(data, options.get("reading", {}), like=self._earlier_dataset(wanted))
        return partial(self._create, dataset.id, wanted)

    @contextmanager
    def _ours(self, queue: Callable[[], Run], tracker: Tracker) -> Iterator[Run]:
        """Queues a run that Ctrl-C cancels."""
        # On a thread, since Ctrl-C would cut the call short and lose the id of a run that the server goes on to start.
        caller = ThreadPoolExecutor(1)
        queued = caller.submit(queue)
        caller.shutdown(wait=False)
        try:
            yield queued.result()
        except KeyboardInterrupt:
            tracker.announce("stopping with the best so far")
            raise RunStopped(self.cancel(queued.result())) from None

    def _earlier_dataset(self, wanted: Settings) -> str:
        """A series' next period is read as its last one was."""
        if wanted.series:
            with suppress(NotFoundError):
                return self.series(wanted.series).dataset_id
        return self._get(wanted.from_run).dataset_id if wanted.from_run else ""


def _warned(run: Run) -> Run:
    issue_warnings(run.warnings)
    return run


def _tracking(progress: bool | None, on_event: OnEvent, doing: str = "") -> AbstractContextManager[Tracker]:
    return showing_progress(False if progress is None and on_event else progress, doing)
