"""A real Postgres in a temporary folder, from the installed binaries."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path


def binaries() -> Path | None:
    """Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    """It listens only on a socket in its own folder."""

    def __init__(self) -> None:
        self.folder, self._numbers = Path(tempfile.mkdtemp(prefix="featsift-pg-")), count()
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--username=featsift", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()

    def start(self) -> None:
        options = f"-c listen_addresses='' -c unix_socket_directories={self.folder} -c max_connections=300"
        self._run("pg_ctl", "start", "--wait", f"--log={self.folder / 'log'}", f"--options={options}")

    def stop(self, mode: str = "fast") -> None:
        """The mode `immediate` is a crash."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def new_database(self, *options: str) -> str:
        name = f"featsift_{next(self._numbers)}"
        self._run("createdb", f"--host={self.folder}", "--username=featsift", *options, name)
        return f"postgresql://featsift:pg-secret@/{name}?host={self.folder}"

    def execute(self, statement: str) -> None:
        self._run("psql", f"--host={self.folder}", "--username=featsift", "postgres", f"--command={statement}")

    def close(self) -> None:
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def _run(self, program: str, *arguments: str) -> None:
        env = {"PGDATA": str(self.folder / "data"), "PATH": os.defpath}
        command = [binaries() / program, *arguments]
        # Not `user=`, which makes Python fork, and a fork beside gRPC's threads now and then aborts.
        as_user = ["setpriv", f"--reuid={self._user}"] if self._user else []
        subprocess.run([*as_user, *command], env=env, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
