"""The report file, and the views that it shares with the studio."""

from kinelex.report.page import write_report

__all__ = ["write_report"]
