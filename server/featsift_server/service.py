"""The parts of one server, put together. `rpc` is its face."""

import asyncio
import logging

from featsift_server import uploads
from featsift_server.config import Config, make_home
from featsift_server.errors import RequestError
from featsift_server.lanes import Lane
from featsift_server.runs.dispatcher import Dispatcher
from featsift_server.runs.errands import Errands
from featsift_server.runs.feeds import Feeds
from featsift_server.runs.pool import Pool
from featsift_server.storage.migrate import open_database
from featsift_server.storage.queue import Owner

SWEEP_SECONDS = 60
log = logging.getLogger(__name__)


class Service:
    def __init__(self, config: Config, pool: Pool) -> None:
        make_home(config.home)
        self.config, self.database = config, open_database(config.database)
        self.owner = Owner(config.embedded, config.lease_seconds, config.most_queued)
        self.errands = Errands(self.database, pool)
        self.reading, self.writing = Lane("read", 4), Lane("write", 4)
        self.checking, self.predicting = Lane("check", 1), Lane("predict", config.workers)  # a worker to a thread
        self.parsing, self.streaming = Lane("parse", 2), Lane("stream", 8)
        self.watching = Lane("watch", 2)  # so that a crowd of watchers stands in no other call's way
        self.feeds = Feeds(self.database, self.watching)
        self.dispatcher = Dispatcher(config, self.errands, self.owner, self.feeds)
        self._tasks: list[asyncio.Task[None]] = []

    def start(self) -> None:
        self.dispatcher.start()
        self._tasks = [asyncio.create_task(self.feeds.follow()), asyncio.create_task(self._sweep())]

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for lane in (
            self.reading,
            self.writing,
            self.watching,
            self.checking,
            self.predicting,
            self.parsing,
            self.streaming,
        ):
            lane.close()
        self.database.close()

    async def _sweep(self) -> None:
        while True:
            try:
                await self.streaming(uploads.sweep, self.config.home, self.database)
            except RequestError as error:
                log.warning(str(error))
            await asyncio.sleep(SWEEP_SECONDS)
