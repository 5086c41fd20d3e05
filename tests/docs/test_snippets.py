"""Every `sh` and `python` block of every page runs."""

import re

import psutil
import pytest

from tests.docs.pages import PAGES, runnable, title
from tests.docs.reader import follow
from tests.languages.go_modules import offline_go

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)], ids=title)
def test_the_page_works_from_top_to_bottom(page, tmp_path):
    blocks = runnable(page)
    uses_go = any("go mod" in block.code for block in blocks)
    status, output = follow(blocks, tmp_path, offline_go(tmp_path) if uses_go else None)
    if status and (absent := re.search(r"(\S+): command not found", output)):
        pytest.skip(f"{absent[1]} is not installed")
    assert status == 0, output[-4000:]


@pytest.mark.parametrize(("language", "fault"), [("sh", "false | cat"), ("python", "1 / 0")])
def test_a_snippet_that_fails_is_reported_by_its_line(tmp_path, language, fault):
    (page := tmp_path / "page.md").write_text(f"# A page\n\n```{language}\n{fault}\n```\n```sh\ntrue\n```\n")
    status, output = follow(runnable(page), tmp_path)
    assert status == 1
    assert "line 4" in output


def test_a_pages_server_gets_a_port_of_its_own_and_is_stopped(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "```sh\nfeatsift serve &\necho pid $!\nuntil featsift runs --server 127.0.0.1:50051; do sleep 1; done\n```\n"
    )
    status, output = follow(runnable(page), tmp_path)
    assert status == 0
    assert re.search(r"Listening on 127.0.0.1:(?!50051\b)", output)
    pid = int(re.search(r"pid (\d+)", output)[1])
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_page_that_could_reach_another_server_is_not_run(tmp_path):
    (page := tmp_path / "page.md").write_text("```sh\necho --server localhost\n```\n")
    with pytest.raises(AssertionError, match="someone's server"):
        follow(runnable(page), tmp_path)
