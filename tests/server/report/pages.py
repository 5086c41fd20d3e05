"""Reading a report without a browser."""

from collections import defaultdict
from html.parser import HTMLParser

AWKWARD_NAMES = ["<script>alert(1)</script>", "$x$ \\frac{", "W" * 200, "颜色强度", '" onclick="alert(2)', "a\u202eb"]
AWKWARD_TARGET = "it's <b>$class$</b>"
AWKWARD_PERIODS = ["$\\oops$ </svg>", "第二期" * 30, "三"]


class Page(HTMLParser):
    """`parts` has the text of the header and of each section, by id."""

    def __init__(self, html):
        super().__init__()
        self.tags, self._texts, self._part = [], defaultdict(list), ""
        self.feed(html)
        self.parts = {part: " ".join("".join(texts).split()) for part, texts in self._texts.items() if part}

    def handle_starttag(self, tag, attributes):
        self.tags.append((self._part, tag, dict(attributes)))
        if tag in ("header", "section"):
            self._part = dict(attributes)["id"]
        elif tag in ("td", "th", "dt", "dd", "li", "span"):
            self.handle_data(" ")

    def handle_data(self, text):
        self._texts[self._part].append(text)

    def all(self, wanted, within=None):
        return [attributes for part, tag, attributes in self.tags if tag == wanted and within in (None, part)]
