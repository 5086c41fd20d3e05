"""Types a page's snippets into one shell, as a reader would, but apart from everything else on the machine."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sysconfig
import time
import venv
from contextlib import ExitStack, suppress
from itertools import groupby
from pathlib import Path

from tests.conftest import ROOT

PORT = re.compile(r"((?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):|-port[ =])([1-9]\d{3,4})\b")
SERVE = re.compile(r"\bfeatsift serve\b(?!(?:\\\n|.)*--listen)")
ADDRESS = re.compile(r"""(?:--server[ =]|FEATSIFT_SERVER=|Client\((?=["']))["']?([^\s"'$)][^\s"');]*)""")
LEFTOVERS = shutil.ignore_patterns(".*", "node_modules", "__pycache__")


def follow(blocks, folder, variables=None, seconds=500):
    """The shell's exit status and its output, in which line numbers are the page's."""
    needed = "." if any("pip install .\n" in block.code for block in blocks) else "examples"
    shutil.copytree(ROOT / needed, folder / "work" / needed, ignore=LEFTOVERS)
    path = [_environment(folder / "venv"), sysconfig.get_path("scripts"), os.environ["PATH"]]
    variables = os.environ | (variables or {}) | {"PATH": os.pathsep.join(map(str, path))}
    variables["FEATSIFT_HOME"] = str(folder / "home")
    with (folder / "output").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-eo", "pipefail", _script(blocks, folder)],
            cwd=folder / "work",
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        with suppress(subprocess.TimeoutExpired):
            shell.wait(seconds)
    finally:
        _stop_group(shell)
    return shell.returncode, (folder / "output").read_text(errors="replace")


def _script(blocks, folder):
    """Python blocks with no shell block between them share one process."""
    move = _port_mover(blocks)
    shell = [(1, "trap 'echo \"failed at line $LINENO: $BASH_COMMAND\"' ERR")]
    for language, group in groupby(blocks, lambda block: block.language):
        parts = [(block.line, move(block.code)) for block in group]
        if language == "python":
            (file := folder / f"line_{parts[0][0]}.py").write_text(_at_their_lines(parts), "utf-8")
            parts = [(parts[0][0], f"python {shlex.quote(str(file))}")]
        shell += parts
    (script := folder / "page.sh").write_text(_at_their_lines(shell), "utf-8")
    return script


def _at_their_lines(parts):
    text = ""
    for line, code in parts:
        text += "\n" * (line - 1 - text.count("\n")) + code
    return text


def _port_mover(blocks):
    """Swaps each of the page's ports for a free one, the server's default among them."""
    code = "".join(block.code for block in blocks)
    for address in ADDRESS.findall(code):
        assert PORT.fullmatch(address), f"{address} could be someone's server; write 127.0.0.1:PORT"
    with ExitStack() as stack:
        free = {
            port: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for port in {"50051", *(port for _, port in PORT.findall(code))}
        }

    def move(code):
        code = SERVE.sub(r"\g<0> --listen 127.0.0.1:50051", code)
        return PORT.sub(lambda found: f"{found[1].replace('0.0.0.0', '127.0.0.1')}{free[found[2]]}", code)

    return move


def _environment(home):
    """It sees the tests' packages, but what a page installs stays here."""
    venv.create(home, symlinks=True)
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "tests.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    for module in ("featsift", "pip"):
        (script := Path(home, "bin", module)).write_text(f'#!/bin/sh\nexec "{home}/bin/python" -Pm {module} "$@"\n')
        script.chmod(0o755)
    return home / "bin"


def _stop_group(shell):
    with suppress(ProcessLookupError):
        os.killpg(shell.pid, signal.SIGTERM)
        for _ in range(50):
            shell.poll()
            time.sleep(0.1)
            os.killpg(shell.pid, 0)
        os.killpg(shell.pid, signal.SIGKILL)
    shell.wait()
