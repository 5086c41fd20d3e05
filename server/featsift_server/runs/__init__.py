"""From a request to a finished run: checking it, claiming it, and seeing it through a worker process."""
