"""The short form, for `make faults`. `make bench SUITES=server_faults` runs the whole."""

from benchmarks.faults.script import tables

for table in tables(short=True):
    print(table.markdown())
