"""Turning an uploaded file into one Arrow stream whose types say what each column is. Start at `reader`."""
