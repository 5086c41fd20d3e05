"""Blocking work, off the event loop."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

Value = TypeVar("Value")


class Lane:
    """Threads for one kind of blocking work, so that slow calls never hold up quick ones."""

    def __init__(self, name: str, width: int) -> None:
        self._threads = ThreadPoolExecutor(width, f"featsift-{name}")

    async def __call__(
        self, work: Callable[..., Value], *arguments: Any, on_cancel: Callable[[], None] = lambda: None
    ) -> Value:
        """A cancelled call still waits for work that has begun, so that its clean-up comes after it."""
        future = self._threads.submit(work, *arguments)
        waiting = asyncio.wrap_future(future)
        try:
            return await asyncio.shield(waiting)
        except asyncio.CancelledError:
            if not future.cancel():
                on_cancel()
                with suppress(Exception):
                    await waiting
            raise

    async def each(self, items: Generator[Value]) -> AsyncGenerator[Value]:
        try:
            while (item := await self(next, items, None)) is not None:
                yield item
        finally:
            items.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
