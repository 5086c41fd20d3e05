"""The server under faults and load.

Servers, workers, clients and Postgres all share the machine's cores. `make faults` is a short form of it.
"""

from benchmarks.faults.script import tables


def run(data):
    return tables(short=False)
