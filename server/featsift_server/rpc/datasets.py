"""DatasetService."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from featsift_api.v1 import dataset_pb2 as api
from featsift_server import uploads
from featsift_server.errors import Invalid
from featsift_server.records import Record
from featsift_server.rpc.messages import short_name, to_batch, to_message, to_record
from featsift_server.rpc.paging import Request, page
from featsift_server.service import Service
from featsift_server.storage import datasets

LONGEST_NAME = 255


@dataclass(frozen=True)
class Datasets:
    service: Service

    async def CreateDataset(
        self, parts: AsyncIterator[api.CreateDatasetRequest], context: Any
    ) -> api.CreateDatasetResponse:
        service, parts = self.service, aiter(parts)
        first = await anext(parts, None)
        if first is None or not first.HasField("header"):
            raise Invalid("BAD_UPLOAD", "an upload starts with a header")
        options = to_record(first.header.options)
        options["kinds"] = {name: short_name(kind) for name, kind in options.get("kinds", {}).items()}
        with uploads.receiving(service.config.home, service.config.limits) as upload:
            async for part in parts:
                if part.HasField("header"):
                    raise Invalid("BAD_UPLOAD", "an upload has only one header")
                if part.HasField("rows"):
                    await service.streaming(lambda rows: upload.add_rows(to_batch(rows)), part.rows)
                else:
                    await service.streaming(upload.add_bytes, part.chunk)
            # gRPC shows a cut stream as one that ended, and cancels just after. Another read waits for that.
            await context.read()
            name, like = first.header.name[:LONGEST_NAME], first.header.like_dataset
            stored = await service.parsing(upload.store, service.database, name, options, like)
        return api.CreateDatasetResponse(dataset=await service.reading(self._whole, stored))

    async def GetDataset(self, request: api.GetDatasetRequest, _: object) -> api.GetDatasetResponse:
        return api.GetDatasetResponse(
            dataset=await self.service.reading(lambda: self._whole(self._find(request.dataset)))
        )

    async def ListDatasets(self, request: api.ListDatasetsRequest, _: object) -> api.ListDatasetsResponse:
        fetch, convert = partial(datasets.newest, self.service.database), partial(to_message, api.Dataset)
        found, token = await self.service.reading(page, request, fetch, "key", convert, 1000)
        return api.ListDatasetsResponse(datasets=found, next_page_token=token)

    async def ListColumns(self, request: api.ListColumnsRequest, _: object) -> api.ListColumnsResponse:
        columns, token = await self.service.reading(lambda: self._columns(self._find(request.dataset), request))
        return api.ListColumnsResponse(columns=columns, next_page_token=token)

    async def DeleteDataset(self, request: api.DeleteDatasetRequest, _: object) -> api.DeleteDatasetResponse:
        count = await self.service.writing(datasets.remove, self.service.database, request.dataset, request.force)
        return api.DeleteDatasetResponse(deleted_run_count=count)

    def _find(self, id_or_name: str) -> Record:
        return datasets.find(self.service.database, id_or_name)

    def _whole(self, dataset: Record) -> api.Dataset:
        columns, token = self._columns(dataset, None)
        return to_message(api.Dataset, dataset | {"columns": columns, "next_columns_token": token})

    def _columns(self, dataset: Record, request: Request | None) -> tuple[list[api.Column], str]:
        fetch = partial(datasets.columns, self.service.database, dataset)
        return page(request, fetch, "position", partial(to_message, api.Column), 10_000 if request else 1000)
