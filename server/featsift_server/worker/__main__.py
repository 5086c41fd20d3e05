"""`python -P -m featsift_server.worker`: one job after another, until the pipe closes."""

import ctypes
import faulthandler
import gc
import signal
import sys
from contextlib import suppress
from pathlib import Path

from featsift_server.worker.link import Link

PR_SET_PDEATHSIG = 1
SLOW_START_SECONDS = 100


def main() -> None:
    link = Link()
    if sys.platform == "linux":
        # The pipe's closing goes unnoticed while C code holds the GIL; this signal does not.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):  # when memory runs out, the kernel should end a worker and not the server
            Path("/proc/self/oom_score_adj").write_text("800")
    faulthandler.dump_traceback_later(SLOW_START_SECONDS)  # it names a plugin that hangs on import
    gc.disable()  # imports make many objects and no garbage
    from featsift_server.worker import jobs

    jobs.warm_up()
    faulthandler.cancel_dump_traceback_later()
    gc.freeze()
    gc.set_threshold(20_000)  # a wide table makes objects for each column, and next to no cycles
    gc.enable()
    while True:
        jobs.do_next(link)


main()
