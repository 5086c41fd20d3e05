"""From a file to a stored table: `formats` finds the table, `cells` reads its text, and `columns` decides kinds."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from featsift_server.errors import Invalid, RequestError
from featsift_server.ingest.columns.naming import unique_names
from featsift_server.ingest.columns.notices import notices_of
from featsift_server.ingest.columns.review import Review
from featsift_server.ingest.columns.wishes import Wishes
from featsift_server.ingest.formats.opening import open_source
from featsift_server.ingest.formats.source import Upload
from featsift_server.ingest.limits import check_shape
from featsift_server.ingest.options import checked
from featsift_server.ingest.records import Column, Limits, ReadOptions, TableInfo
from featsift_server.ingest.storing import Passes


def read_table(
    source: Path,
    destination: Path,
    options: ReadOptions,
    limits: Limits,
    *,
    name: str = "",
    like: TableInfo | None = None,
) -> TableInfo:
    """Writes one compressed Arrow stream to `destination`, or raises `Invalid` or `OverLimit` and leaves nothing.

    `name` is for messages. `like` is an earlier table, whose kinds, date order and missing spellings replace guesses.
    """
    try:
        with TemporaryDirectory(dir=destination.parent) as scratch:
            return _read(Upload(source, Path(scratch), checked(options), limits, like), destination)
    except BaseException as error:
        destination.unlink(missing_ok=True)
        if isinstance(error, RequestError) and name:
            raise type(error)(error.reason, f"{name}: {error}") from error
        raise


def _read(upload: Upload, destination: Path) -> TableInfo:
    source = open_source(upload)
    if not source.names:
        raise Invalid("EMPTY_TABLE", "the table has no columns")
    check_shape(upload.limits, 0, len(source.names))
    names, renamings = unique_names(source.names)
    wishes = Wishes.of(source, names, upload.options, upload.like)
    survey, plan, profile = Passes(upload, source, names, wishes).store(destination)
    review = Review(names, source, wishes, survey, plan, profile)
    review.refuse_impossible_kinds()
    columns = [
        Column(names[column], kind, missing, review.doubts.get(column, ""))
        for column, kind, missing in zip(review.stored.tolist(), profile.kinds, profile.missing.tolist(), strict=True)
    ]
    reading = replace(source.reading, date_order=review.date_order, missing=wishes.missing, kinds=wishes.overrides)
    return TableInfo(profile.row_count, columns, reading, [*renamings, *source.notices, *notices_of(review)])
