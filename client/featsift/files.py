"""A user's files: their names checked early, and each written whole or not at all."""

import os
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from featsift.errors import FeatsiftError, InputError, NotFoundError

TABLE_FORMATS = {".csv": "CSV", ".tsv": "TSV", ".parquet": "PARQUET", ".arrow": "ARROW", ".feather": "ARROW"}
PAGE_ENDINGS = (".html", ".htm")


def no_such(name: str | Path) -> NotFoundError:
    """The error for a file that is not there, with the nearest name in its folder."""
    from difflib import get_close_matches

    path = Path(name)
    nearest = get_close_matches(path.name, [each.name for each in path.expanduser().parent.glob("*")], 1, 0.8)
    guess = "".join(f'; did you mean "{path.parent / each}"?' for each in nearest)
    return NotFoundError(f'no file "{name}"{guess}', reason="NO_FILE")


def writable(output: str | Path, endings: Collection[str] = ()) -> Path:
    """The path, once it is known that a file with one of the `endings` can go there; ask before any long work."""
    path = Path(output).expanduser()
    if output == "-":
        fault = "name a file"
    elif endings and path.suffix and path.suffix.lower() not in endings:
        fault = f"end its name in {', '.join(endings)}"
    elif path.is_dir():
        fault = "it is a folder"
    elif not path.parent.is_dir():
        fault = f'there is no folder "{path.parent}"'
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        fault = "permission denied"
    else:
        return path
    raise InputError(f'cannot write "{output}": {fault}', reason="BAD_OUTPUT")


def table_format(output: str | Path) -> str:
    """The name of the Format that a writable file's ending asks for."""
    return f"FORMAT_{TABLE_FORMATS[writable(output, TABLE_FORMATS).suffix.lower() or '.csv']}"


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
