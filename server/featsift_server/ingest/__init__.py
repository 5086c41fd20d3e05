"""Turning an uploaded file into one Arrow stream whose types say what each column is."""

from featsift_server.ingest.reader import read_table
from featsift_server.ingest.records import Column, Limits, Notice, ReadOptions, TableInfo

__all__ = ["Column", "Limits", "Notice", "ReadOptions", "TableInfo", "read_table"]
