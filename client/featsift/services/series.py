"""The columns that are retained from period to period."""

from functools import cached_property

from featsift.connection import Connection
from featsift_api.v1 import series_pb2 as api
from featsift_api.v1.series_pb2_grpc import SeriesServiceStub


class Series:
    _connection: Connection

    @cached_property
    def _series(self) -> SeriesServiceStub:
        return SeriesServiceStub(self._connection.channel)

    def series(self, name: str) -> api.Series:
        """A series, with the settings that its next period will inherit."""
        return self._connection.call(self._series.GetSeries, api.GetSeriesRequest(series=name)).series

    def all_series(self) -> list[api.Series]:
        pages = self._connection.pages(self._series.ListSeries, api.ListSeriesRequest())
        return [series for page in pages for series in page.series]

    def periods(self, name: str) -> list[api.Period]:
        """A series' periods, oldest first, each with who came and went."""
        pages = self._connection.pages(self._series.ListPeriods, api.ListPeriodsRequest(series=name))
        return [period for page in pages for period in page.periods]

    def undo(self, name: str) -> api.Period:
        """Takes a series' last period back, and returns it."""
        # With the label, a retry cannot take back a second one.
        request = api.UndoPeriodRequest(series=name, label=self.series(name).last_period)
        return self._connection.call(self._series.UndoPeriod, request).period

    def delete_series(self, name: str) -> None:
        """Removes a series. Its runs stay."""
        self._connection.call(self._series.DeleteSeries, api.DeleteSeriesRequest(series=name))
