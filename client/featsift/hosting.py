"""Starting a server: the one place where the client reaches into it. Each import waits until it is needed."""

import os
import secrets
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from featsift.environment import TOKEN_FILE, home
from featsift.errors import FeatsiftError, InputError

READ_TOKEN_FILE = "read-token"
LIMITS = ("upload_bytes", "unpacked_bytes", "rows", "columns", "cells")
LONGEST_SOCKET_FOLDER = 70  # a socket's whole path may have 103 characters


class Embedded:
    """A server on a thread of this process, over the home's database, that only this process can call."""

    def __init__(self, warm: bool) -> None:
        from featsift_server.runs.pool import Pool

        with ExitStack() as stack:
            pool = stack.enter_context(closing(Pool()))
            pool.warm(int(warm))  # first, so that it loads while the server does
            self.token = secrets.token_hex(24)
            with _as_client_errors():
                config = _config(listen=_private_address(stack), token=self.token, embedded=True, limits=_limits_set())
                self.address = _serve_on_a_thread(stack, config, pool)
            self.stop = stack.pop_all().close


def start_embedded(*, warm: bool) -> Embedded:
    return Embedded(warm)


def serve(announce: Callable[[str], None], *, dask: str | None, log_level: str, **options: Any) -> None:
    """Until SIGTERM or Ctrl-C. `options` are fields of the server's Config."""
    import signal

    from featsift_server.config import kept_token
    from featsift_server.logs import log_to_standard_error
    from featsift_server.runs.pool import Pool

    log_to_standard_error(log_level)
    stop = threading.Event()
    for signum in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signum, lambda *_: threading.Thread(target=stop.set).start())
    with ExitStack() as stack:
        pool = stack.enter_context(closing(Pool({"FEATSIFT_DASK": dask} if dask else {})))
        pool.warm(min(options["workers"], 2))
        with _as_client_errors():
            token = os.environ.get("FEATSIFT_TOKEN") or kept_token(home() / TOKEN_FILE)
            readers = os.environ.get("FEATSIFT_READ_TOKEN") or kept_token(home() / READ_TOKEN_FILE)
            config = _config(token=token, read_tokens=readers.replace(",", " ").split(), **options)
            announce(_serve_on_a_thread(stack, config, pool))
        while not stop.wait(0.5):  # a signal may land on another thread, and be handled only when this one wakes
            pass


def _config(limits: dict[str, int], **options: Any) -> Any:
    from featsift_server.config import Config
    from featsift_server.ingest.records import Limits

    return Config(home(), database_url=os.environ.get("FEATSIFT_DATABASE_URL", ""), limits=Limits(**limits), **options)


def _limits_set() -> dict[str, int]:
    given = {name: os.environ.get(f"FEATSIFT_MAX_{name.upper()}") for name in LIMITS}
    for name, text in given.items():
        if text and not text.isdigit():
            raise InputError(f'FEATSIFT_MAX_{name.upper()} must be a whole number, not "{text}"')
    return {name: int(text) for name, text in given.items() if text}


def _private_address(stack: ExitStack) -> str:
    if sys.platform == "win32":
        return "127.0.0.1:0"
    parent = None if len(os.fsencode(tempfile.gettempdir())) <= LONGEST_SOCKET_FOLDER else "/tmp"
    return f"unix:{stack.enter_context(tempfile.TemporaryDirectory(prefix='featsift-', dir=parent))}/socket"


def _serve_on_a_thread(stack: ExitStack, config: Any, pool: Any) -> str:
    """A loop of its own lets it run beside the caller's."""
    import asyncio

    from featsift_server.rpc.server import serving

    started: Future[str] = Future()
    stopping: Future[None] = Future()

    async def run() -> None:
        try:
            async with serving(config, pool) as address:
                started.set_result(address)
                await asyncio.wrap_future(stopping)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    thread = threading.Thread(target=lambda: asyncio.run(run()), name="featsift-server", daemon=True)
    thread.start()
    stack.callback(thread.join)
    stack.callback(stopping.set_result, None)
    return started.result()


@contextmanager
def _as_client_errors() -> Iterator[None]:
    from featsift_server.errors import Invalid, RequestError

    try:
        yield
    except RequestError as error:
        raise (InputError if isinstance(error, Invalid) else FeatsiftError)(str(error), reason=error.reason) from None
    except OSError as error:
        raise FeatsiftError(f"cannot use {error.filename or home()}: {error.strerror}; see FEATSIFT_HOME") from None
