"""Putting a run's result to use."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Unpack

from featsift.errors import issue_warnings
from featsift.files import table_format, write_whole
from featsift.messages import Output, Reading
from featsift.run import Run, run_id
from featsift.services.datasets import Datasets
from featsift.services.runs import Runs
from featsift_api.v1 import output_pb2 as api
from featsift_api.v1.output_pb2_grpc import OutputServiceStub


class Outputs(Datasets, Runs):
    @cached_property
    def _outputs(self) -> OutputServiceStub:
        return OutputServiceStub(self._connection.channel)

    def transform(
        self, run: Run | str, data: Any = None, output: Output | None = None, **reading: Unpack[Reading]
    ) -> Any:
        """The selected columns of `data` (default: the run's own table), then its targets, matched by name.

        They are written to `output`, in the format of its ending. Without it they are returned: as the kind of data
        frame that `data` is, else as an Arrow table.
        """
        return self._table(self._outputs.Transform, api.TransformRequest(run=run_id(run)), data, output, reading)

    def predict(
        self,
        run: Run | str,
        data: Any = None,
        output: Output | None = None,
        *,
        scores: bool = False,
        **reading: Unpack[Reading],
    ) -> Any:
        """A column `prediction` for the rows of `data`, given as `transform` does. `scores` adds one for each class."""
        request = api.PredictRequest(run=run_id(run), scores=scores)
        return self._table(self._outputs.Predict, request, data, output, reading)

    def export(self, run: Run | str, output: Output | None = None) -> Any:
        """Every number of the run's model: written to `output` as JSON, or returned as a dict."""
        chunks = self._chunks(self._outputs.ExportModel, api.ExportModelRequest(run=run_id(run)))
        return write_whole(output, chunks) if output else json.loads(b"".join(chunks))

    def report(self, run: Run | str, output: Output | None = None) -> Any:
        """One HTML page that opens offline: written to `output`, or returned as text."""
        chunks = self._chunks(self._outputs.RenderReport, api.RenderReportRequest(run=run_id(run)))
        return write_whole(output, chunks) if output else b"".join(chunks).decode()

    def _table(self, method: Any, request: Any, data: Any, output: Output | None, reading: Reading) -> Any:
        request.format = table_format(output) if output else api.FORMAT_ARROW
        if data is not None:
            dataset = self._store(data, reading, like=self._get(request.run).dataset_id)
            issue_warnings(dataset.warnings)
            request.dataset = dataset.id
        if output:
            return write_whole(output, self._chunks(method, request))
        from featsift import frames

        return frames.from_ipc(b"".join(self._chunks(method, request)), like=data)

    def _chunks(self, method: Any, request: Any) -> Iterator[bytes]:
        for answer in self._connection.stream(method, request):
            if isinstance(answer, api.PredictResponse):
                issue_warnings(answer.warnings)
            yield answer.chunk
