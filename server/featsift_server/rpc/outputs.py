"""OutputService."""

import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterable
from contextlib import aclosing, closing
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import Any

import pyarrow as pa

from featsift_api.v1 import output_pb2 as api
from featsift_server.chunks import open_stream
from featsift_server.errors import Invalid
from featsift_server.outputs import files, tables
from featsift_server.records import Record
from featsift_server.rpc.messages import MESSAGE_BYTES, short_name, to_batch, to_rows
from featsift_server.service import Service


@dataclass(frozen=True)
class Outputs:
    service: Service

    async def Transform(self, request: api.TransformRequest, _: object) -> AsyncIterator[api.TransformResponse]:
        batches = tables.transform(self.service.errands, request.run, request.dataset, _inline(request))
        async with aclosing(self.service.streaming.each(_table_parts(batches, request.format))) as parts:
            async for part in parts:
                yield api.TransformResponse(**part)

    async def Predict(self, request: api.PredictRequest, _: object) -> AsyncIterator[api.PredictResponse]:
        with SpooledTemporaryFile(8 * MESSAGE_BYTES, dir=str(self.service.config.home)) as file:
            warnings = await self._on_a_worker(
                tables.predict, request.run, request.dataset, _inline(request), request.scores, file
            )
            batches = (batch for batch in open_stream(iter(lambda: file.read(MESSAGE_BYTES), b"")))
            async with aclosing(self.service.streaming.each(_table_parts(batches, request.format))) as parts:
                async for part in parts:
                    yield api.PredictResponse(**part, warnings=warnings)
                    warnings = []

    async def ExportModel(self, request: api.ExportModelRequest, _: object) -> AsyncIterator[api.ExportModelResponse]:
        exported = await self._on_a_worker(tables.export, request.run)
        for part in _file_parts([exported]):
            yield api.ExportModelResponse(**part)

    async def RenderReport(
        self, request: api.RenderReportRequest, _: object
    ) -> AsyncIterator[api.RenderReportResponse]:
        for part in _file_parts([await self.service.streaming(self._report, request.run)]):
            yield api.RenderReportResponse(**part)

    async def _on_a_worker(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """A model may never finish its fit, so the worker is killed if the client leaves."""
        left = threading.Event()
        errands = replace(self.service.errands, is_given_up=left.is_set)
        return await self.service.predicting(work, errands, *arguments, on_cancel=left.set)

    def _report(self, run_id: str) -> bytes:
        from featsift_server.report import render_report  # it loads a plotting library

        return render_report(self.service.database, run_id).encode()


def _inline(request: api.TransformRequest | api.PredictRequest) -> pa.RecordBatch | None:
    if request.dataset and request.HasField("rows"):
        raise Invalid("BAD_ROWS", "give a dataset or rows, not both")
    if request.format not in api.Format.values():
        raise Invalid("BAD_VALUE", f"this server does not know the format {request.format}")
    return to_batch(request.rows) if request.HasField("rows") else None


def _table_parts(batches: Generator[pa.RecordBatch], form: api.Format.ValueType) -> Generator[Record]:
    with closing(batches):
        if form:
            yield from _file_parts(files.write(batches, short_name(api.Format.Name(form))))
        else:
            yield from ({"rows": rows} for batch in batches for rows in to_rows(batch))


def _file_parts(pieces: Iterable[bytes]) -> Generator[Record]:
    for piece in pieces:
        for start in range(0, len(piece), MESSAGE_BYTES):
            yield {"chunk": piece[start : start + MESSAGE_BYTES]}
