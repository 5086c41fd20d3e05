"""Benchmarks beside the peers. `make bench` runs the modules of `suites/` and rewrites docs/benchmarks.md."""
