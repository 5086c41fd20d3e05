"""What the user should hear about the stored columns: cells that were lost, and guesses that could go either way."""

import re
import unicodedata
from collections.abc import Callable, Iterator

import numpy as np

from featsift_server.ingest.cells.missing import USUAL
from featsift_server.ingest.columns.plan import Form
from featsift_server.ingest.columns.review import Review
from featsift_server.ingest.columns.survey import MANY, Trait
from featsift_server.ingest.columns.wording import MOST_SHOWN, joined, listed
from featsift_server.ingest.records import Notice

MOST_NAMED = 1000  # a notice's columns have to fit in one message

Finding = tuple[list[int], str]  # the columns concerned, if any, and the message


def notices_of(review: Review) -> Iterator[Notice]:
    checks: dict[str, Callable[[Review], Finding]] = {
        "STRAY_VALUES": _strays,
        "MIXED_COLUMN": _mixed_columns,
        "AMBIGUOUS_NUMBERS": _ambiguous_numbers,
        "AMBIGUOUS_DATES": _ambiguous_dates,
        "AMBIGUOUS_CENTURY": _ambiguous_century,
        "SUSPECTED_MISSING_CODE": _sentinels,
        "SIMILAR_LABELS": _similar_labels,
    }
    for code, check in checks.items():
        columns, message = check(review)
        if columns:
            yield Notice(code, message, [review.names[column] for column in columns[:MOST_NAMED]])


def _strays(review: Review) -> Finding:
    lost = review.survey[Trait.PRESENT] - (review.profile.row_count - review.missing)
    columns = [
        column
        for column in np.flatnonzero((lost > 0) & review.plan.are(Form.WHOLE, Form.REAL, Form.TIME)).tolist()
        if lost[column] > review.survey[Trait.GAP][column] or review.example(column).text not in (*USUAL, "None")
    ]
    shown = [f'{lost[at]:,} in "{review.names[at]}", such as {review.example(at)}' for at in columns[:MOST_SHOWN]]
    return columns, (
        f"Cells that do not fit their column's numbers or dates were read as missing: "
        f"{joined(shown, len(columns), '; ')}. To keep them, use --kind COL=category."
    )


def _mixed_columns(review: Review) -> Finding:
    survey, present = review.survey, review.survey[Trait.PRESENT]
    has_numbers = (survey[Trait.NUMBER] > present / 2) & (survey[Trait.NUMBER] < present)
    has_numbers &= survey.distinct_numbers > MANY
    has_units = (survey[Trait.WITH_UNIT] > present / 2) & (survey.distinct_others > MANY)
    is_guess = review.plan.are(Form.CATEGORY, Form.TEXT) & review.wishes.are(None)
    columns = np.flatnonzero(is_guess & (has_numbers | has_units | (survey[Trait.DATE] > present / 2))).tolist()
    return columns, (
        f"Read as labels, because words or units stand among the numbers or dates: {_named(review, columns)}. "
        "Mend the cells, or use --missing or --kind."
    )


def _ambiguous_numbers(review: Review) -> Finding:
    survey = review.survey
    is_open = (survey[Trait.TWO_VALUES] > 0) & (survey[Trait.ONLY_POINT] + survey[Trait.ONLY_COMMA] == 0)
    is_open &= review.plan.are(Form.WHOLE, Form.REAL) & (not review.source.shows_decimal)
    columns = np.flatnonzero(is_open).tolist()
    return columns, (
        f"Numbers such as 1,234 or 1.234 read both ways in {_named(review, columns)}. "
        f'The decimal mark was taken to be "{review.source.reading.decimal}"; use --decimal if it is not.'
    )


def _ambiguous_dates(review: Review) -> Finding:
    columns = np.flatnonzero(review.guessed_dates).tolist()
    return columns, (
        f"Day and month cannot be told apart in {_named(review, columns)}. "
        f"The dates were read as {review.date_order}; use --date-order to say which comes first."
    )


def _ambiguous_century(review: Review) -> Finding:
    columns = np.flatnonzero(review.plan.are(Form.TIME) & (review.survey[Trait.FAR_SHORT_YEAR] > 0)).tolist()
    return columns, (
        f"Years from 40 to 68 were read as 2040 to 2068 in {_named(review, columns)}. "
        "If they lie in the past, as births do, save them with four digits."
    )


def _sentinels(review: Review) -> Finding:
    found = review.profile.extremes.sentinels()
    values = list(dict.fromkeys(f"{value:.0f}" if value.is_integer() else f"{value:g}" for value in found.values()))
    columns, first = [int(review.stored[at]) for at in found], "".join(values[:1])
    return columns, (
        f"{joined(values, len(values))} stands repeatedly, far from all other values, in {_named(review, columns)}. "
        f"It was kept; if it means missing, use --missing={first} or --missing COL={first}."
    )


def _similar_labels(review: Review) -> Finding:
    pairs = {}
    for at, labels in review.profile.labels.items():
        first: dict[str, str] = {}
        for label in sorted(label for label in labels if len(label) > 2):  # AA and Aa are two genotypes
            key = re.sub(r"\s+", " ", unicodedata.normalize("NFKC", label)).casefold().removesuffix(".")
            if first.setdefault(key, label) != label:
                pairs[int(review.stored[at])] = listed([first[key], label])
    shown = [f'{pair} in "{review.names[at]}"' for at, pair in list(pairs.items())[:MOST_SHOWN]]
    return list(pairs), f"Labels that look alike were kept apart: {joined(shown, len(pairs), '; ')}."


def _named(review: Review, columns: list[int]) -> str:
    return listed([review.names[column] for column in columns])
