"""Putting a run's result to use: its columns of another table, its predictions, and the files that carry them."""
