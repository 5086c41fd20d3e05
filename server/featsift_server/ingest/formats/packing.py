"""Taking a file out of gzip, bzip2, xz or a zip archive."""

import bz2
import errno
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BufferedIOBase
from typing import IO

from featsift_server.errors import Invalid
from featsift_server.ingest.formats.source import Upload
from featsift_server.ingest.limits import check_unpacked

ZIP = b"PK\x03\x04"
WORKBOOK_PART = "xl/workbook.xml"


def unpacked(upload: Upload) -> Upload:
    """The upload itself if it is not packed, or if it is a workbook."""
    start = first_bytes(upload)
    with refusing_damage():
        if start.startswith(b"\x1f\x8b"):
            return _copied(gzip.open(upload.path), upload)
        if start.startswith(b"BZh") and start[4:10] == b"1AY&SY":
            return _copied(bz2.open(upload.path), upload)
        if start.startswith(b"\xfd7zXZ\0"):
            return _copied(lzma.open(upload.path), upload)
        if start.startswith(ZIP):
            return _unzipped(upload)
    return upload


def first_bytes(upload: Upload) -> bytes:
    with upload.path.open("rb") as file:
        return file.read(16)


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # the disk's fault, not a bad offset
            raise
        raise Invalid("UNREADABLE_FILE", f"the file is damaged or cut short: {error}") from error


def _unzipped(upload: Upload) -> Upload:
    with zipfile.ZipFile(upload.path) as archive:
        check_unpacked(upload.limits, sum(member.file_size for member in archive.infolist()))
        files = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        if WORKBOOK_PART in files:
            return upload
        if len(files) != 1:
            message = f"this zip archive holds {len(files)} files; send the table alone, or save it as .xlsx or .csv"
            raise Invalid("UNREADABLE_FILE", message)
        return _copied(archive.open(files[0]), upload)


def _copied(packed: IO[bytes] | BufferedIOBase, upload: Upload) -> Upload:
    path = upload.scratch / "unpacked"
    with packed, path.open("wb") as out:
        while chunk := packed.read(1 << 20):
            check_unpacked(upload.limits, out.tell() + len(chunk))
            out.write(chunk)
    return replace(upload, path=path)
