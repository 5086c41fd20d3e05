"""Files that featsift writes for a user: whole, or not at all."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from featsift.errors import FeatsiftError, InputError

TABLE_FORMATS = {".csv": "CSV", ".tsv": "TSV", ".parquet": "PARQUET", ".arrow": "ARROW", ".feather": "ARROW"}


def writable(output: str | Path) -> Path:
    """The path, once it is known that a file can go there; ask before any long work."""
    path = Path(output).expanduser()
    if path.is_dir():
        fault = "it is a folder"
    elif not path.parent.is_dir():
        fault = f'there is no folder "{path.parent}"'
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        fault = "permission denied"
    else:
        return path
    raise InputError(f'cannot write "{output}": {fault}', reason="BAD_OUTPUT")


def table_format(output: str | Path) -> str:
    """The name of the Format that a file's ending asks for."""
    if form := TABLE_FORMATS.get(Path(output).suffix.lower() or ".csv"):
        return f"FORMAT_{form}"
    raise InputError(f'cannot write "{output}": end its name in {", ".join(TABLE_FORMATS)}', reason="BAD_OUTPUT")


def write_whole(output: str | Path, chunks: Iterable[bytes]) -> Path:
    path = writable(output)
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            _write(path, chunks)
            return path
        final = path.resolve()
        with tempfile.TemporaryDirectory(dir=final.parent, prefix=".featsift-") as folder:
            draft = Path(folder, "draft")
            _write(draft, chunks)
            if final.exists():
                draft.chmod(final.stat().st_mode)
            draft.replace(final)
    except OSError as error:
        raise FeatsiftError(f'cannot write "{output}": {error.strerror}', reason="BAD_OUTPUT") from None
    return path


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
