"""What can be checked of the docs without running them."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.conftest import ROOT
from tests.docs.pages import PAGES, anchors, blocks, links, title

every_page = pytest.mark.parametrize("page", PAGES, ids=title)


def broken_links(page):
    broken, found = [], {}
    for link in links(page):
        url = urlsplit(link)
        path, anchor = page.parent / unquote(url.path) if url.path else page, unquote(url.fragment)
        if url.scheme:
            continue
        if anchor and path.is_file() and path not in found:
            found[path] = anchors(path)
        if not path.exists() or (anchor and anchor not in found.get(path, ())):
            broken.append(link)
    return broken


@every_page
def test_relative_links_and_anchors_resolve(page):
    assert not broken_links(page)


def test_a_broken_link_or_anchor_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("# `a-b`, and c\n## Twice\n## Twice\n```sh\n# comment\n```\n")
    good, bad = ["other.md#a-b-and-c", "other.md#twice-1", "#top"], ["absent.md", "other.md#comment", "#twice"]
    (page := tmp_path / "page.md").write_text("# Top\n" + " ".join(f"[x]({link})" for link in good + bad))
    assert broken_links(page) == bad


@every_page
def test_the_make_targets_exist(page):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
    named = [target for block in blocks(page) for target in block.make_targets]
    assert not {*named, *re.findall(r"`make ([\w-]+)", page.read_text("utf-8"))} - set(targets)


@every_page
def test_no_snippet_escapes_its_test_by_another_label(page):
    labels = ("", "bash", "shell", "zsh", "console", "py", "python3", "pycon")
    assert not [block.line for block in blocks(page) if block.language in labels], "label it sh, python or text"
