"""Following, stopping and keeping runs."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from secrets import token_hex

from featsift.connection import Connection
from featsift.errors import UnavailableError
from featsift.run import ACTIVE, Run, run_id
from featsift_api.v1 import run_pb2
from featsift_api.v1 import run_service_pb2 as api
from featsift_api.v1.result_pb2 import STATUS_SELECTED
from featsift_api.v1.run_service_pb2_grpc import RunServiceStub
from featsift_api.v1.settings_pb2 import Settings


class Runs:
    _connection: Connection

    @cached_property
    def _runs(self) -> RunServiceStub:
        return RunServiceStub(self._connection.channel)

    def run(self, run: Run | str) -> Run:
        """A run as it stands now, by its id or the start of it."""
        return Run(self._whole(self._get(run)))

    def runs(self, limit: int | None = None) -> list[Run]:
        """The runs, newest first, in short form: `run()` gives the columns."""
        pages = self._connection.pages(self._runs.ListRuns, api.ListRunsRequest(page_size=min(limit or 0, 1000)))
        return list(islice((Run(run) for page in pages for run in page.runs), limit))

    def watch(self, run: Run | str, *, after: int = 0) -> Iterator[run_pb2.Event]:
        """Each event of a run once, in order, through cuts and restarts. The last one carries the run as it ended."""
        request = api.WatchRunRequest(run=run_id(run), after_sequence=after)

        def subscribe() -> Iterator[run_pb2.Event]:
            for answer in self._connection.stream(self._runs.WatchRun, request):
                event = answer.event
                if event.HasField("run"):
                    self._whole(event.run)
                request.run, request.after_sequence = event.run_id, event.sequence
                yield event
                if event.HasField("run"):
                    return
            now = self._get(request.run)
            if now.state in ACTIVE or now.last_sequence > request.after_sequence:
                raise UnavailableError(f"the server stopped sending the events of run {now.id}")

        return self._connection.following(subscribe)

    def watch_all(self, *, recent: int = 20) -> Iterator[list[Run]]:
        """The queued, running and recent runs in short form; then, for ever, those that change."""

        def subscribe() -> Iterator[list[Run]]:
            for answer in self._connection.stream(self._runs.WatchRuns, api.WatchRunsRequest(recent=recent)):
                yield [Run(run) for run in answer.runs]
            raise UnavailableError("the server stopped sending its runs")

        return self._connection.following(subscribe)

    def cancel(self, run: Run | str) -> Run:
        """Stops a run, and returns it with its best so far."""
        asked = self._connection.call(self._runs.CancelRun, api.CancelRunRequest(run=run_id(run))).run
        for event in self.watch(asked.id, after=asked.last_sequence) if asked.state in ACTIVE else ():
            if event.HasField("run"):
                return Run(event.run)
        return self.run(asked.id)

    def delete_run(self, run: Run | str) -> None:
        self._connection.call(self._runs.DeleteRun, api.DeleteRunRequest(run=run_id(run)))

    def _create(self, dataset: str, settings: Settings) -> Run:
        request = api.CreateRunRequest(dataset=dataset, settings=settings, request_id=token_hex(16))
        return Run(self._connection.call(self._runs.CreateRun, request).run)

    def _requeue(self, run: Run | str) -> Run:
        return Run(self._connection.call(self._runs.ResumeRun, api.ResumeRunRequest(run=run_id(run))).run)

    def _get(self, run: Run | str) -> run_pb2.Run:
        return self._connection.call(self._runs.GetRun, api.GetRunRequest(run=run_id(run))).run

    def _whole(self, run: run_pb2.Run) -> run_pb2.Run:
        """Fills in what the server leaves out to keep one message small."""
        if run.next_features_token:
            request = api.ListFeaturesRequest(run=run.id, page_token=run.next_features_token)
            for page in self._connection.pages(self._runs.ListFeatures, request):
                run.features.extend(page.features)
            run.next_features_token = ""
        if run.features and len(run.result.selected) < run.result.selected_count:
            picks = sorted((each.rank, each.name) for each in run.features if each.status == STATUS_SELECTED)
            run.result.selected[:] = [name for _, name in picks]
        return run
