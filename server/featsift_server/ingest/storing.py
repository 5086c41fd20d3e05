"""The passes over a table's blocks.

The first block suggests a plan, by which all are stored while the evidence from all is gathered. Mostly the
evidence bears the plan out, and one pass is enough. Where it does not, a second pass stores by the right one.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from featsift_engine.kinds import Kind
from featsift_server.errors import Invalid
from featsift_server.ingest.cells.strips import Strip, read_strips
from featsift_server.ingest.columns.conversion import TYPES, converted, without
from featsift_server.ingest.columns.plan import Form, Plan, decide
from featsift_server.ingest.columns.profile import Profile
from featsift_server.ingest.columns.survey import Survey, Trait
from featsift_server.ingest.columns.wishes import Wishes
from featsift_server.ingest.formats.source import Block, Source, Upload
from featsift_server.ingest.limits import check_shape

Strips = list[Strip]


class Passes:
    def __init__(self, upload: Upload, source: Source, names: list[str], wishes: Wishes) -> None:
        self._upload, self._source, self._names, self._wishes = upload, source, names, wishes
        self._decimal = source.reading.decimal or "."
        self._finished = np.zeros(len(names), bool)
        self._finished[[at for at in source.finished if wishes.kinds[at] is source.declared[at]]] = True
        self._recast = [at for at in source.finished if not self._finished[at]]
        self._groups = {spellings: group[~self._finished[group]] for spellings, group in wishes.spellings.items()}
        self._worded = ~wishes.are(Kind.NUMBER) if wishes.is_typed else ~wishes.are(Kind.NUMBER, None)
        # Where commas may well be decimal, 1.234 is no plain number until something has shown the mark.
        self._doubts_marks = not source.shows_decimal and source.reading.delimiter == ";"
        self._as_words = self._worded | self._doubts_marks
        self._as_dates = np.zeros(len(names), bool)
        self._spoilt = False

    def store(self, destination: Path) -> tuple[Survey, Plan, Profile]:
        survey = Survey(len(self._names), self._decimal)
        blocks = self._read(survey)
        if not (first := next(blocks, None)):
            raise Invalid("EMPTY_TABLE", "the table has no rows of data")
        guess = self._adopt(survey)
        blocks, first = chain([first], blocks), None
        profile = self._write(blocks, guess, destination)
        plan = self._adopt(survey)
        if self._spoilt or not plan.same_as(guess):
            profile = self._write(self._read(None), plan, destination)
        return survey, plan, profile

    def _adopt(self, survey: Survey) -> Plan:
        plan = decide(survey, self._source, self._wishes, self._finished)
        if plan.are(Form.DROPPED).all():
            raise Invalid("EMPTY_TABLE", "the table has no columns of data")
        self._as_words = self._worded | plan.are(Form.TIME, Form.CATEGORY, Form.TEXT)
        self._as_words |= plan.decimal_comma != (self._decimal == ",")
        self._as_words |= (survey[Trait.TWO_VALUES] > 0) & self._doubts_marks
        self._as_dates = plan.are(Form.TIME)
        return plan

    def _read(self, survey: Survey | None) -> Iterator[tuple[Block, Strips]]:
        rows = 0
        for block in self._source.blocks(self._as_words.copy()):
            check_shape(self._upload.limits, rows + len(block[0]), len(block))
            for column in self._recast:
                is_flag = block[column].type == pa.bool_() and self._wishes.kinds[column] is Kind.NUMBER
                block[column] = (block[column].cast(pa.int8()) if is_flag else block[column]).cast(pa.string())
            # A column that turned out to be labels may still come as floats, which have lost their spelling.
            worded = np.flatnonzero(self._as_words & ~self._finished).tolist()
            self._spoilt |= any(block[column].type != pa.string() for column in worded)
            strips = list(read_strips(block, self._groups, self._as_words, self._as_dates))
            if survey:
                for strip in strips:
                    survey.add(strip, rows)
            rows += len(block[0])
            yield block, strips

    def _write(self, blocks: Iterable[tuple[Block, Strips]], plan: Plan, destination: Path) -> Profile:
        stored = np.flatnonzero(plan.forms != Form.DROPPED).tolist()
        forms = plan.forms.tolist()
        schema = pa.schema([(self._names[at], TYPES.get(forms[at]) or self._source.finished[at]) for at in stored])
        profile = Profile(schema)
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        with (
            pa.output_stream(destination, compression=None, buffer_size=1 << 20) as file,
            pa.ipc.new_stream(file, schema, options=options) as writer,
            ThreadPoolExecutor(1) as beside,
        ):

            def write(batch: pa.RecordBatch) -> None:
                profile.add(batch)
                writer.write_batch(batch)

            writing: Future[None] = beside.submit(lambda: None)
            for block, strips in blocks:
                self._convert(block, strips, plan)
                batch = pa.RecordBatch.from_arrays([block[column] for column in stored], schema=schema)
                writing.result()
                writing = beside.submit(write, batch)
            writing.result()
        return profile

    def _convert(self, block: Block, strips: Strips, plan: Plan) -> None:
        """In place, so that the cells as they came are freed."""
        while strips:
            for column, array in converted(strips.pop(), plan):
                block[column] = array
        if self._wishes.missing:
            for spellings, group in self._wishes.spellings.items():
                for column in group[self._finished[group]].tolist():
                    block[column] = without(block[column], spellings)
