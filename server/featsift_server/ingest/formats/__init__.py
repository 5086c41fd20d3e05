"""Finding the table in a file: a module for each format, each of which gives a `Source`."""
