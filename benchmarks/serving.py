"""Real servers in processes of their own, on loopback, for benchmarks and tests."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

FEATSIFT = str(Path(sys.executable).with_name("featsift"))


class Served:
    """`featsift serve`. Each option is a flag: `lease_seconds=2` is `--lease-seconds 2`."""

    def __init__(self, home: Path, *, database_url: str = "", env: Mapping[str, str] | None = None, **options: object):
        self.home, self.database_url = Path(home), database_url
        self.log = self.home.with_name(f"{self.home.name}.log")
        self.env = {
            name: value for name, value in os.environ.items() if name not in ("FEATSIFT_TOKEN", "FEATSIFT_SERVER")
        }
        self.env |= {"FEATSIFT_HOME": str(home), "FEATSIFT_DATABASE_URL": database_url, **(env or {})}
        self.address = options.pop("listen", "127.0.0.1:0")
        self.flags = [
            f"--{name.replace('_', '-')}" + f"={value}" * (value is not True) for name, value in options.items()
        ]
        self.start()

    def start(self) -> None:
        """Again, after `stop` or `kill`, it takes the same port."""
        command = [FEATSIFT, "serve", "--json", "--listen", self.address, *self.flags]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=log)
        with self.process.stdout:
            line = self.process.stdout.readline()
        if not line:
            raise RuntimeError(f"the server exited with status {self.process.wait()}: {self.log.read_text()[-2000:]}")
        self.address, self.pid = json.loads(line)["address"], self.process.pid
        self.token = self.env.get("FEATSIFT_TOKEN") or (self.home / "token").read_text().strip()

    def stop(self) -> int:
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def served(**options: object) -> Iterator[Served]:
    """A server over a new home."""
    with tempfile.TemporaryDirectory() as folder:
        server = Served(Path(folder, "home"), **options)
        try:
            yield server
        finally:
            server.stop()
