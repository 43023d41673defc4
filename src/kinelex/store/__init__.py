"""The project file: takes, their edits, and the undo history."""

from kinelex.store.database import SUFFIX
from kinelex.store.importing import ImportResult
from kinelex.store.project import Project, StaleEdit
from kinelex.store.records import Entry

__all__ = ["SUFFIX", "Entry", "ImportResult", "Project", "StaleEdit"]
