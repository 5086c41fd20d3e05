"""RunService."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

from featsift_api.v1 import run_service_pb2 as api
from featsift_api.v1.run_pb2 import Event, Run
from featsift_server.records import Record
from featsift_server.rpc import run_views
from featsift_server.rpc.messages import short_name, to_message, to_record
from featsift_server.rpc.paging import page
from featsift_server.runs import requests
from featsift_server.service import Service
from featsift_server.storage import queue, runs

BOARD_SECONDS = 0.3
BOARD_RUNS = 500


@dataclass(frozen=True)
class Runs:
    service: Service

    async def CreateRun(self, request: api.CreateRunRequest, _: object) -> api.CreateRunResponse:
        service, asked = self.service, to_record(request.settings)
        if "task" in asked:
            asked["task"] = short_name(asked["task"])
        if not (run := await service.reading(runs.by_request, service.database, request.request_id)):
            new = await service.checking(requests.checked, service.errands, request.dataset, asked, request.request_id)
            run = await service.writing(queue.add, service.database, service.owner, new)
            service.dispatcher.queue_changed()
        return api.CreateRunResponse(run=await self._whole(run))

    async def GetRun(self, request: api.GetRunRequest, _: object) -> api.GetRunResponse:
        database = self.service.database
        run = await self.service.reading(lambda: run_views.whole(database, runs.find(database, request.run)))
        return api.GetRunResponse(run=run)

    async def ListRuns(self, request: api.ListRunsRequest, _: object) -> api.ListRunsResponse:
        fetch = partial(runs.newest, self.service.database)
        found, token = await self.service.reading(page, request, fetch, "key", run_views.short, 1000)
        return api.ListRunsResponse(runs=found, next_page_token=token)

    async def ListFeatures(self, request: api.ListFeaturesRequest, _: object) -> api.ListFeaturesResponse:
        run = await self.service.reading(runs.find, self.service.database, request.run)
        found, token = await self.service.reading(run_views.features, self.service.database, run, request)
        return api.ListFeaturesResponse(features=found, next_page_token=token)

    async def CancelRun(self, request: api.CancelRunRequest, _: object) -> api.CancelRunResponse:
        run = await self.service.writing(queue.cancel, self.service.database, request.run)
        self.service.dispatcher.run_cancelled()
        return api.CancelRunResponse(run=await self._whole(run))

    async def ResumeRun(self, request: api.ResumeRunRequest, _: object) -> api.ResumeRunResponse:
        run = await self.service.writing(queue.resume, self.service.database, self.service.owner, request.run)
        self.service.dispatcher.queue_changed()
        return api.ResumeRunResponse(run=await self._whole(run))

    async def DeleteRun(self, request: api.DeleteRunRequest, _: object) -> api.DeleteRunResponse:
        await self.service.writing(runs.remove, self.service.database, request.run)
        return api.DeleteRunResponse()

    async def WatchRun(self, request: api.WatchRunRequest, _: object) -> AsyncIterator[api.WatchRunResponse]:
        run = await self.service.watching(runs.find, self.service.database, request.run)
        async with aclosing(self.service.feeds.watch(run, request.after_sequence)) as events:
            async for event in events:
                # Watchers who are level share the record, and so the work of converting it.
                if "converted" not in event:
                    event["converted"] = asyncio.ensure_future(self._event(event))
                yield await asyncio.shield(event["converted"])

    async def WatchRuns(self, request: api.WatchRunsRequest, _: object) -> AsyncIterator[api.WatchRunsResponse]:
        reading, database = self.service.watching, self.service.database
        since, seen = await reading(runs.recently_changed, database, None)
        changed = await reading(runs.board, database, min(request.recent or 20, BOARD_RUNS))
        yield api.WatchRunsResponse(runs=map(run_views.short, changed))
        while True:
            await asyncio.sleep(BOARD_SECONDS)
            since, latest = await reading(runs.recently_changed, database, since)
            keys, seen = [key for key, sequence in latest.items() if seen.get(key) != sequence], latest
            for first in range(0, len(keys), BOARD_RUNS):
                changed = await reading(runs.by_keys, database, keys[first : first + BOARD_RUNS])
                yield api.WatchRunsResponse(runs=map(run_views.short, changed))

    async def _whole(self, run: Record) -> Run:
        if not run["result"]:  # then there are no features to read
            return run_views.whole(self.service.database, run)
        return await self.service.reading(run_views.whole, self.service.database, run)

    async def _event(self, event: Record) -> api.WatchRunResponse:
        run = event.get("run") and await self.service.watching(run_views.whole, self.service.database, event["run"])
        return api.WatchRunResponse(event=to_message(Event, event | {"run": run}))
