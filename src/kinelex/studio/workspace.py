"""Open projects, their settings, and the results cached for each project version."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from kinelex.analysis.analysis import Analysis, analyze
from kinelex.analysis.comparison import Comparison
from kinelex.data import Take
from kinelex.data.take import collect_labels, cut_gestures
from kinelex.errors import KinelexError
from kinelex.files import PathLike
from kinelex.recognizer import Recognizer
from kinelex.report.clips import JsonObject
from kinelex.report.snapshot import build_overview
from kinelex.store import SUFFIX, Entry, Project, StaleEdit
from kinelex.training.dataset import select_gestures

type Sensitivity = Annotated[float, Field(ge=0, le=1)]
type AngleRanges = dict[str, tuple[float, float]]

DEFAULT_SENSITIVITY = 0.5


class Choices(BaseModel):
    """The user's vocabulary settings. Storing `excluded` makes a new gesture start as included."""

    excluded: list[str] = []
    pinned: list[str] = []
    banned: list[str] = []
    ranges: AngleRanges = {}
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY


class SingleEntryCache[Value]:
    """Caches the value of the latest key. Concurrent callers block while it is computed."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Value] = {}
        self._lock = threading.Lock()

    def get_or_compute(
        self, get_key: Callable[[], Hashable], compute_value: Callable[[], Value]
    ) -> Value:
        with self._lock:
            key = get_key()  # under the lock, because the key can change while a caller blocks
            if key not in self._values:
                self._values.clear()
                self._values[key] = compute_value()
            return self._values[key]


@dataclass(frozen=True)
class AnalysisContext:
    analysis: Analysis
    take_ids: list[int]
    """For each row of the dataset, the id of the project's take that it is or was cut from."""

    @cached_property
    def overview(self) -> JsonObject:
        return build_overview(self.analysis)

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.analysis)


class Workspace:
    """An open project, shared by the threads of concurrent requests."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.suspects: dict[int, dict[Hashable, object]] = {}
        """The last check's findings by take id. Edits keep them, so listing needs no analysis."""
        self._entries_cache = SingleEntryCache[dict[int, Entry]]()
        self._takes_cache = SingleEntryCache[dict[int, Take]]()
        self._analysis_cache = SingleEntryCache[AnalysisContext]()
        self._recognizer_cache = SingleEntryCache[Recognizer]()
        self._decoded_takes: dict[tuple[Entry, bytes | None], Take] = {}
        self._choices_lock = threading.Lock()
        self._detector_training_lock = threading.Lock()

    def get_entries(self) -> dict[int, Entry]:
        """Return the entries by take id, including disabled takes."""
        return self._entries_cache.get_or_compute(
            self._get_version, lambda: {entry.id: entry for entry in self.project.entries()}
        )

    def get_takes(self) -> dict[int, Take]:
        """Return the enabled takes by id."""
        return self._takes_cache.get_or_compute(self._get_version, self._read_takes)

    def get_analysis_context(self) -> AnalysisContext:
        return self._analysis_cache.get_or_compute(self._get_version, self._analyze_takes)

    def get_recognizer(self, excluded_labels: list[str], sensitivity: float) -> Recognizer:
        """Return a private copy of the recognizer, for segmented takes."""
        shared = self._get_shared_recognizer(excluded_labels)
        return copy(shared).set_params(sensitivity=sensitivity)

    def get_live_recognizer(self, excluded_labels: list[str], sensitivity: float) -> Recognizer:
        """As `get_recognizer`, with stream detectors, which take several times as long to train."""
        shared = self._get_shared_recognizer(excluded_labels)
        with self._detector_training_lock:
            shared.prepare_spotter()  # once, for all copies
        return copy(shared).set_params(sensitivity=sensitivity)

    def load_choices(self) -> Choices:
        return Choices.model_validate(self.project.setting("choices", {}))

    def save_choices(self, choices: Choices, expected_choices: Choices) -> None:
        """Compare and swap: raise `StaleEdit` unless the project holds `expected_choices`."""
        with self._choices_lock:
            if self.load_choices() != expected_choices:
                raise StaleEdit(
                    "The vocabulary was changed in another window. This one now shows it."
                )
            self.project.set_setting("choices", choices.model_dump())

    def copy_label_choices(self, old_label: str, new_label: str) -> None:
        """Exclude, pin or ban `new_label` like `old_label`, whose choices remain for an undo."""
        with self._choices_lock:
            choices = self.load_choices()
            for labels in (choices.excluded, choices.pinned, choices.banned):
                has_old_label = old_label in labels
                labels[:] = [label for label in labels if label != new_label]
                if has_old_label:
                    labels.append(new_label)
            self.project.set_setting("choices", choices.model_dump())

    def _get_version(self) -> int:
        return self.project.version

    def _analyze_takes(self) -> AnalysisContext:
        takes = self.get_takes()
        take_ids = [id for id, take in takes.items() for _ in cut_gestures(take)]
        return AnalysisContext(analyze(takes.values()), take_ids)

    def _get_shared_recognizer(self, excluded_labels: list[str]) -> Recognizer:
        def train_recognizer() -> Recognizer:
            takes = list(self.get_takes().values())
            included_labels = list(collect_labels(takes) - set(excluded_labels))
            return Recognizer().fit(select_gestures(takes, included_labels))

        return self._recognizer_cache.get_or_compute(
            lambda: (self._get_version(), frozenset(excluded_labels)), train_recognizer
        )

    def _read_takes(self) -> dict[int, Take]:
        """Decode only the takes that changed since the last call, unless half or more did."""
        version = self._get_version()
        cache = self._decoded_takes
        digests = self.project.get_digests()  # an import can change events but not the entry
        entries = self.get_entries()
        keys = {id: (entry, digests.get(id)) for id, entry in entries.items() if entry.enabled}
        takes = None
        if sum(key not in cache for key in keys.values()) < len(keys) / 2:
            with suppress(KinelexError):  # a take was deleted concurrently
                takes = {id: cache.get(key) or self.project.take(id) for id, key in keys.items()}
        takes = takes or self.project.takes()
        if self._get_version() == version:
            self._decoded_takes = {key: takes[id] for id, key in keys.items()}
        return takes


class ProjectRegistry:
    """The projects in `directory`, each opened on first use."""

    def __init__(self, directory: PathLike) -> None:
        self.directory = Path(directory)
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.RLock()

    def list_names(self) -> list[str]:
        file_names = {path.name for path in self.directory.glob(f"[!.]*{SUFFIX}") if path.is_file()}
        return sorted(name for name in file_names | {*self._workspaces} if name.isprintable())

    def get_workspace(self, name: str) -> Workspace:
        """`name` comes from the client, so only the names of existing projects are accepted."""
        if name not in self._workspaces and name not in self.list_names():
            raise KinelexError(f"There is no project {name!r} in {self.directory.absolute()}.")
        return self.open_project(self.directory / name)

    def open_project(self, path: Path) -> Workspace:
        """Open the project at `path`, creating it if it does not exist."""
        with self._lock:
            if path.name not in self._workspaces:
                self._workspaces[path.name] = Workspace(Project.open(path, create=True))
            return self._workspaces[path.name]

    def close(self) -> None:
        for workspace in self._workspaces.values():
            workspace.project.close()
