"""One module a section of docs/benchmarks.md: a docstring (title, then method) and `run(data)`, which yields tables."""
