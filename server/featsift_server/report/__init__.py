"""A run's report: one HTML file that opens offline."""

from featsift_server.report.page import render_report

__all__ = ["render_report"]
