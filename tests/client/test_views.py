import io
import os
import pty
import re
import signal
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jupyter_client.manager import start_new_kernel
from rich.console import Console

import featsift
from featsift.views import result, terminal
from featsift.views.live import Board
from featsift.views.tracker import Tracker
from featsift.views.words import printable, sparkline
from featsift_api.v1 import run_pb2
from featsift_api.v1.result_pb2 import STATUS_SELECTED, Standing


def event(second, fraction, state=run_pb2.STATE_RUNNING):
    return run_pb2.Event(state=state, time={"seconds": second}, progress={"fraction": fraction})


@given(st.text())
def test_no_text_can_drive_a_terminal(text):
    assert all(unicodedata.category(character) != "Cc" for character in printable(text))
    assert printable(text) == text or not text.isprintable()


def test_a_sparkline_spans_the_whole_history():
    assert sparkline(range(1000), 8) == "▁▂▃▄▅▆▇█"
    assert sparkline([0.5, 0.5], 8) == "▁▁"


def test_time_left_goes_by_the_pace_of_this_attempt():
    tracker = Tracker()
    for each in (event(0, 0), event(10, 0.5), event(11, 0.5, run_pb2.STATE_QUEUED), event(5000, 0.5), event(5600, 0.6)):
        tracker.take_event(each)
    assert tracker.time_left() == "40 min"


@pytest.mark.parametrize("width", [44, 60, 80])
def test_a_narrow_screen_drops_spare_columns_and_breaks_no_figure(width):
    standing = Standing(selector="scale-bound", score=0.978, low=0.923, high=1, size=5, stability=1, seconds=1.4)
    console = Console(file=io.StringIO(), width=width)
    console.print(terminal.renderable([result.leaderboard([standing])]))
    row = console.file.getvalue().splitlines()[-1]
    assert row.split()[:2] == ["scale-bound", "0.978"]
    assert ("0.923 to 1.000" in row) == (width >= 80)


def test_the_winner_is_named_beside_its_remark():
    standings = [{"selector": "anova", "winner": True, "remark": "as good"}]
    answer = {"leaderboard": standings}
    shown = str(featsift.Run(run_pb2.Run(state=run_pb2.STATE_SUCCEEDED, result=answer)))
    assert "winner: as good" in shown


def test_a_notebook_shows_tables_with_warnings_on_top_and_names_as_text():
    name = "<script>alert(1)</script>"
    message = run_pb2.Run(
        state=run_pb2.STATE_SUCCEEDED,
        warnings=[{"message": "mind the leak"}],
        result={"selected": [name], "selected_count": 1, "usable_count": 1},
        features=[{"name": name, "status": STATUS_SELECTED, "rank": 1}],
    )
    html = featsift.Run(message)._repr_html_()
    assert "<script" not in html
    assert html.index("mind the leak") < html.index("<table") < html.index("&lt;script&gt;")


@pytest.mark.parametrize("width", [40, 60, 80, 100, 160])
def test_the_board_keeps_a_run_to_one_line_with_the_running_first(width):
    board = Board()
    for name, state in (("ended", "SUCCEEDED"), ("waiting", "QUEUED"), ("working", "RUNNING")):
        for score in (0.1, 0.9):
            progress = {"fraction": 0.42, "phase": "long " * 40, "best": ["x"], "best_score": score}
            board.take(run_pb2.Run(id=name, state=f"STATE_{state}", dataset_name="[b]" * 30, progress=progress))
    console = Console(file=io.StringIO(), width=width)
    console.print(board.frame(width, 24))
    rows = console.file.getvalue().splitlines()[3:]
    assert [row.split()[0] for row in rows] == ["working", "waiting", "ended"]
    assert "42%" in rows[0]
    assert ("▁█" in rows[0]) == (width == 160)


@pytest.mark.parametrize("board", [False, True], ids=["bar", "board"])
def test_watch_draws_on_a_terminal_and_ctrl_c_leaves_the_run_alone(client, staged, spawn, wine_csv, gate, board):
    run = client.start(wine_csv, "class", selector="unruly", params={"steps": 2, "until": str(gate)})
    env = os.environ | {"FEATSIFT_TOKEN": staged.token, "TERM": "xterm", "COLUMNS": "140", "LINES": "30"}
    screen, tty = pty.openpty()
    words = ["watch", *([] if board else [run.id]), "--server", staged.address]
    command, seen = spawn(*words, env=env, stdout=tty, stderr=tty), b""
    while not re.search(r"━.*\d%.*waiting".encode(), seen):
        seen += os.read(screen, 4096)
    command.send_signal(signal.SIGINT)
    while b"\x1b[?25h" not in seen:  # the cursor is back
        seen += os.read(screen, 4096)
    assert command.wait() == 130
    assert client.run(run).state == run_pb2.STATE_RUNNING
    os.close(screen)
    os.close(tty)


@pytest.mark.slow
def test_a_real_kernel_shows_a_bar_and_then_a_table(staged, wine_csv):
    manager, kernel = start_new_kernel()
    shown = []
    cell = f"""
import featsift
client = featsift.Client({staged.address!r}, {staged.token!r})
client.select({str(wine_csv)!r}, "class", selector="anova", k=2)
"""
    try:
        kernel.execute_interactive(cell, output_hook=lambda message: shown.append(message["content"].get("data", {})))
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)
    pages = [each["text/html"] for each in shown if "text/html" in each]
    assert any("<progress" in page for page in pages)
    assert "<table" in pages[-1]
    assert "flavanoids" in pages[-1]
