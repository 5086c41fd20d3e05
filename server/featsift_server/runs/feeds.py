"""Tailing the events table. One loop looks for news for all watchers, and those who are level share each read."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field

from featsift_server.errors import Invalid, NotFound, RequestError
from featsift_server.lanes import Lane
from featsift_server.records import UNFINISHED, Record
from featsift_server.storage import events, runs
from featsift_server.storage.database import Database

POLL_SECONDS = 0.2  # for news from other servers; this one's own wakes the loop at once
EVENTS_AT_ONCE = 100


@dataclass
class Feed:
    last_sequence: int
    watchers: int = 0
    error: RequestError | None = None
    news: asyncio.Event = field(default_factory=asyncio.Event)
    reads: dict[int, asyncio.Task[list[Record]]] = field(default_factory=dict)  # under way, by the sequence before

    def announce(self) -> None:
        self.news.set()
        self.news = asyncio.Event()


class Feeds:
    def __init__(self, database: Database, reading: Lane) -> None:
        self._database, self._reading = database, reading
        self._loop, self._wake = asyncio.get_running_loop(), asyncio.Event()
        self._feeds: dict[int, Feed] = {}

    @property
    def watchers(self) -> int:
        return sum(feed.watchers for feed in self._feeds.copy().values())

    def changed(self) -> None:
        self._loop.call_soon_threadsafe(self._wake.set)

    def stuck(self, run_key: int, error: RequestError) -> None:
        self._loop.call_soon_threadsafe(self._fail, run_key, error)

    async def watch(self, run: Record, after: int) -> AsyncGenerator[Record]:
        """A run's events until it has ended; the last one has the key `run`. A slow reader holds up only itself."""
        if run["state"] not in UNFINISHED and after >= run["last_sequence"]:
            return
        if after > run["last_sequence"]:
            raise Invalid("NO_SUCH_EVENT", f"run {run['id']} has no event {after} to watch from")
        feed = self._feeds.setdefault(run["key"], Feed(run["last_sequence"]))
        feed.watchers += 1
        self._wake.set()
        try:
            while True:
                while after >= feed.last_sequence and not feed.error:
                    await feed.news.wait()
                if feed.error:
                    raise feed.error
                for event in await asyncio.shield(feed.reads.get(after) or self._start_read(feed, run, after)):
                    yield event
                    if "run" in event:
                        return
                    after = event["sequence"]
        finally:
            feed.watchers -= 1
            if not feed.watchers and self._feeds.get(run["key"]) is feed:
                del self._feeds[run["key"]]

    async def follow(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if self._feeds else None):
                    await self._wake.wait()
            self._wake.clear()
            if watched := self._feeds.copy():
                with suppress(RequestError):  # watchers wait for a database that is restarting
                    self._spread(watched, await self._reading(runs.last_sequences, self._database, list(watched)))

    def _spread(self, watched: dict[int, Feed], latest: dict[int, int]) -> None:
        for key, feed in watched.items():
            if key not in latest:
                self._fail(key, NotFound("UNKNOWN_RUN", "the run has been deleted"))
            elif latest[key] > feed.last_sequence:
                feed.last_sequence = latest[key]
                feed.announce()

    def _fail(self, run_key: int, error: RequestError) -> None:
        if feed := self._feeds.pop(run_key, None):
            feed.error = error
            feed.announce()

    def _start_read(self, feed: Feed, run: Record, after: int) -> asyncio.Task[list[Record]]:
        read = feed.reads[after] = asyncio.create_task(self._reading(self._read, run, after))
        read.add_done_callback(lambda _: feed.reads.pop(after))
        return read

    def _read(self, run: Record, after: int) -> list[Record]:
        found = [
            event | {"run_id": run["id"]} for event in events.after(self._database, run["key"], after, EVENTS_AT_ONCE)
        ]
        if not found or found[-1]["state"] not in UNFINISHED:
            now = runs.find(self._database, run["id"])
            if found and now["last_sequence"] == found[-1]["sequence"]:  # else it has been resumed since
                found[-1]["run"] = now
        return found
