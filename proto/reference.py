"""Writes docs/api-reference.md from the comments in the .proto files: `python proto/reference.py`."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "api-reference.md"
INTRODUCTION = """\
# API reference

The package `featsift_api.v1`. [The API](api.md) shows how to use it. `make proto` writes this page from the
[.proto files](../proto/featsift_api/v1), so make changes there.
"""
HEADINGS = {
    "service": ("Method", "Request", "Response", "Does"),
    "message": ("Field", "Number", "Type", "Meaning"),
    "enum": ("Value", "Number", "Meaning"),
}
OPENING = re.compile(r"(service|message|enum|oneof) (\w+) \{\}?")
METHOD = re.compile(r"rpc (\w+)\((.+)\) returns \((.+)\);")
MEMBER = re.compile(r"(?:(.+) )?(\w+) = (\d+);")


@dataclass
class Definition:
    kind: str
    name: str
    comment: str
    file: str
    rows: list[tuple[str, ...]] = field(default_factory=list)  # as HEADINGS has them for its kind


def read(path: Path) -> list[Definition]:
    """It takes one declaration a line, below its comment, and no nested messages."""
    found: list[Definition] = []
    comment: list[str] = []
    oneof = ""
    for line in map(str.strip, path.read_text("utf-8").splitlines()):
        if line.startswith("//"):
            comment.append(line.removeprefix("//").strip())
            continue
        about, comment = " ".join(comment), []
        if (opening := OPENING.fullmatch(line)) and opening[1] == "oneof":
            oneof = f"One of `{opening[2]}`: "
            found[-1].comment += f" {about}"
        elif opening:
            found.append(Definition(opening[1], opening[2], about, path.name))
        elif method := METHOD.fullmatch(line):
            found[-1].rows.append((*method.groups(), about))
        elif member := MEMBER.fullmatch(line):
            type_name, name, number = member.groups()
            found[-1].rows.append((name, number, *filter(None, [type_name]), about and oneof + about))
        elif line == "}":
            oneof = ""
    return found


def definitions() -> list[Definition]:
    return [each for path in sorted(ROOT.glob("proto/featsift_api/v1/*.proto")) for each in read(path)]


def render(found: list[Definition]) -> str:
    names = {each.name for each in found}

    def linked(cell: str) -> str:
        return re.sub(r"[\w.]+", lambda word: f"[{word[0]}](#{word[0].lower()})" if word[0] in names else word[0], cell)

    lines = [INTRODUCTION]
    for kind, headings in HEADINGS.items():
        lines.append(f"## {kind.title()}s\n")
        for each in (each for each in found if each.kind == kind):
            lines.append(f"### {each.name}\n\n{_escaped(each.comment)} In `{each.file}`.\n")
            rows = [
                (f"`{name}`", *(linked(_escaped(cell)) for cell in cells), _escaped(about))
                for name, *cells, about in each.rows
            ]
            table = [headings, ("---",) * len(headings), *rows]
            lines += ["".join(f"| {' | '.join(row)} |\n" for row in table)] if rows else []
    return "\n".join(lines)


def _escaped(text: str) -> str:
    return re.sub(r"[|<*]", r"\\\g<0>", text)


if __name__ == "__main__":
    PAGE.write_text(render(definitions()), "utf-8")
