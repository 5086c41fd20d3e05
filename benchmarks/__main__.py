"""Runs the suites, and replaces each one's section of docs/benchmarks.md as it finishes."""

import argparse
import importlib
import inspect
import pkgutil
import re
import warnings
from pathlib import Path

from benchmarks import suites
from featsift import FeatsiftWarning

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def section(name: str, data: Path | None) -> str:
    suite = importlib.import_module(f"benchmarks.suites.{name}")
    title, _, method = inspect.getdoc(suite).partition("\n\n")
    parts = [f"## {title.rstrip('.')}\n", f"`make bench SUITES={name}`. {method}\n"]
    for table in suite.run(data):
        parts.append(table.markdown())
        print(parts[-1], flush=True)
    return "\n".join(parts)


def publish(name: str, text: str, page: Path) -> None:
    head, *marked = re.split(r"<!-- suite: (\w+) -->\n", page.read_text("utf-8") if page.exists() else "")
    sections = dict(zip(marked[::2], marked[1::2], strict=True)) | {name: text}
    body = [f"<!-- suite: {suite} -->\n{sections[suite].strip()}\n" for suite in SUITES if suite in sections]
    page.write_text("\n".join([head.strip() + "\n", *body]), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: all of {', '.join(SUITES)}")
    parser.add_argument("--data", type=Path, help="a folder of Parquet tables; default: generated and bundled ones")
    parser.add_argument("--page", type=Path, default=PAGE, help="the Markdown file to update")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", category=FeatsiftWarning)
    for name in arguments.suites or SUITES:
        publish(name, section(name, arguments.data), arguments.page)


main()
