"""The project's Markdown pages, as a parser sees them."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.conftest import ROOT

PATTERNS = ("*.md", "docs/**/*.md", "examples/**/README.md")
PAGES = sorted(path for each in PATTERNS for path in ROOT.glob(each) if "node_modules" not in path.parts)


@dataclass(frozen=True)
class Block:
    language: str
    code: str
    line: int  # of its first line of code, from 1

    @property
    def make_targets(self):
        """Empty unless it does nothing but call make."""
        commands = [
            words for line in self.code.splitlines() if (words := re.sub(r'#.*|\w+=("[^"]*"|\S*)', "", line).split())
        ]
        if self.language != "sh" or any(words[0] != "make" for words in commands):
            return []
        return [target for words in commands for target in words[1:]]


def title(page):
    return page.relative_to(ROOT).as_posix()


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    return [Block(each.info.strip(), each.content, each.map[0] + 2) for each in tokens(page) if each.type == "fence"]


def runnable(page):
    return [block for block in blocks(page) if block.language in ("sh", "python") and not block.make_targets]


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [each.attrs.get("href") or each.attrs["src"] for each in inline if each.type in ("link_open", "image")]


def anchors(page):
    """By GitHub's rule: lower case, no punctuation, hyphens for spaces, and a number after a repeat."""
    found, stream = [], iter(tokens(page))
    for token in stream:
        if token.type == "heading_open":
            text = "".join(child.content for child in next(stream).children)
            found.append(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if (n := found[:at].count(name)) else name for at, name in enumerate(found)}
