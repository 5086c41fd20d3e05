"""Uploading, describing and deleting tables."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Unpack

from featsift.connection import Connection
from featsift.errors import FeatsiftError, InputError, issue_warnings
from featsift.messages import Reading, read_options
from featsift.sources import Source, source_of, stored_name
from featsift_api.v1 import dataset_pb2 as api
from featsift_api.v1.dataset_pb2_grpc import DatasetServiceStub


class Datasets:
    _connection: Connection

    @cached_property
    def _datasets(self) -> DatasetServiceStub:
        return DatasetServiceStub(self._connection.channel)

    def upload(self, data: Any, *, name: str = "", like: str = "", **reading: Unpack[Reading]) -> api.Dataset:
        """Stores a path, an open file, a data frame or an array, and tells how it was read.

        `like` names a dataset whose column kinds and missing spellings replace fresh guesses.
        """
        dataset = self._store(data, reading, name=name, like=like)
        issue_warnings(dataset.warnings)
        return self._with_all_columns(dataset)

    def dataset(self, name: str) -> api.Dataset:
        """A stored dataset, by id or name."""
        return self._with_all_columns(self._store(f"@{name.removeprefix('@')}", {}))

    def datasets(self) -> list[api.Dataset]:
        """The stored datasets, newest first, without their columns."""
        pages = self._connection.pages(self._datasets.ListDatasets, api.ListDatasetsRequest())
        return [dataset for page in pages for dataset in page.datasets]

    def delete_dataset(self, name: str, *, force: bool = False) -> int:
        """Removes a dataset. With `force` its runs go too; returns how many."""
        request = api.DeleteDatasetRequest(dataset=name.removeprefix("@"), force=force)
        return self._connection.call(self._datasets.DeleteDataset, request).deleted_run_count

    def _store(self, data: Any, reading: Reading, *, name: str = "", like: str = "") -> api.Dataset:
        """The dataset that `data` is or becomes, with its first page of columns."""
        options = read_options(reading)
        if stored := stored_name(data):
            if options.ByteSize():
                raise InputError(f"@{stored} has been read already; name its file to read it another way")
            return self._connection.call(self._datasets.GetDataset, api.GetDatasetRequest(dataset=stored)).dataset
        source = source_of(data)
        header = api.DatasetHeader(name=name or source.name, options=options, like_dataset=like)
        if source.repeatable:
            return self._connection.retrying(lambda: self._send(header, source))
        return self._send(header, source)

    def _send(self, header: api.DatasetHeader, source: Source) -> api.Dataset:
        faults: list[Exception] = []

        def parts() -> Iterator[api.CreateDatasetRequest]:
            yield api.CreateDatasetRequest(header=header)
            try:
                for chunk in source.chunks():
                    yield api.CreateDatasetRequest(chunk=chunk)
            except Exception as fault:  # gRPC reads on a thread of its own, and keeps no cause when it gives up
                faults.append(fault)
                raise

        try:
            return self._connection.call_once(self._datasets.CreateDataset, parts()).dataset
        except FeatsiftError:
            if faults:
                cause = getattr(faults[0], "strerror", None) or faults[0]
                raise InputError(f'cannot read "{source.name}": {cause}', reason="UNREADABLE_FILE") from faults[0]
            raise

    def _with_all_columns(self, dataset: api.Dataset) -> api.Dataset:
        if dataset.next_columns_token:
            request = api.ListColumnsRequest(dataset=dataset.id, page_token=dataset.next_columns_token)
            for page in self._connection.pages(self._datasets.ListColumns, request):
                dataset.columns.extend(page.columns)
            dataset.next_columns_token = ""
        return dataset
