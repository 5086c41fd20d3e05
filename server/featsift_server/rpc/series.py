"""SeriesService."""

from dataclasses import dataclass
from functools import partial

from featsift_api.v1 import series_pb2 as api
from featsift_server.rpc.messages import to_message
from featsift_server.rpc.paging import page
from featsift_server.service import Service
from featsift_server.storage import series


@dataclass(frozen=True)
class Series:
    service: Service

    async def GetSeries(self, request: api.GetSeriesRequest, _: object) -> api.GetSeriesResponse:
        found = await self.service.reading(series.find, self.service.database, request.series)
        return api.GetSeriesResponse(series=to_message(api.Series, found))

    async def ListSeries(self, request: api.ListSeriesRequest, _: object) -> api.ListSeriesResponse:
        fetch, convert = partial(series.by_name, self.service.database), partial(to_message, api.Series)
        found, token = await self.service.reading(page, request, fetch, "name", convert, 1000)
        return api.ListSeriesResponse(series=found, next_page_token=token)

    async def ListPeriods(self, request: api.ListPeriodsRequest, _: object) -> api.ListPeriodsResponse:
        await self.service.reading(series.find, self.service.database, request.series)
        fetch, convert = (
            partial(series.periods_of, self.service.database, request.series),
            partial(to_message, api.Period),
        )
        found, token = await self.service.reading(page, request, fetch, "number", convert, 200)
        return api.ListPeriodsResponse(periods=found, next_page_token=token)

    async def UndoPeriod(self, request: api.UndoPeriodRequest, _: object) -> api.UndoPeriodResponse:
        period = await self.service.writing(series.undo, self.service.database, request.series, request.label)
        return api.UndoPeriodResponse(period=to_message(api.Period, period))

    async def DeleteSeries(self, request: api.DeleteSeriesRequest, _: object) -> api.DeleteSeriesResponse:
        await self.service.writing(series.remove, self.service.database, request.series)
        return api.DeleteSeriesResponse()
