"""Endpoints that list, create and summarize projects, and manage their settings and history."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from kinelex.data import Take
from kinelex.data.take import SIMULATED
from kinelex.errors import KinelexError, create_unknown_name_error
from kinelex.report.clips import JsonObject, build_preview_clip
from kinelex.simulate import catalogue, simulate_motions
from kinelex.store import SUFFIX
from kinelex.studio.inputs import list_compatible_inputs
from kinelex.studio.workspace import Choices, ProjectRegistry, Workspace


class Sample(NamedTuple):
    title: str
    simulate_takes: Callable[..., list[Take]]


SAMPLES = frozendict(
    interface=Sample("Interface shapes", partial(catalogue, "interface")),
    asl=Sample("American finger spelling", partial(catalogue, "asl")),
    jfs=Sample("Japanese finger spelling", partial(catalogue, "jfs")),
    motions=Sample("Arm motions", simulate_motions),
)
PREVIEW_CLIP_COUNT = 3


def list_projects(registry: ProjectRegistry) -> JsonObject:
    samples = [_build_sample_preview(name) for name in SAMPLES]
    return {
        "directory": registry.directory.absolute().name,
        "projects": registry.list_names(),
        "samples": samples,
    }


def create_project(registry: ProjectRegistry, name: str) -> str:
    """Return the file name of the new project."""
    stem = name.strip().removesuffix(SUFFIX)
    if not re.fullmatch(r"\w[\w .()-]{0,59}", stem):
        raise KinelexError("Name the project with up to 60 letters, digits, spaces and dashes.")
    path = registry.directory / f"{stem}{SUFFIX}"
    if path.exists():
        raise KinelexError(f"{path.name} exists. Open it, or choose another name.")
    return registry.open_project(path).project.path.name


def open_sample(registry: ProjectRegistry, name: str) -> str:
    """Return the file name of the sample's project, which is populated on first use."""
    if name not in SAMPLES:
        raise create_unknown_name_error("sample", name, SAMPLES)
    project = registry.open_project(registry.directory / f"sample-{name}{SUFFIX}").project
    if project.layout is None and not project.undone_take_count:  # adding clears the redo stack
        project.add(SAMPLES[name].simulate_takes())
    return project.path.name


def get_version(workspace: Workspace) -> JsonObject:
    """Return the state that clients poll. Saving choices does not increment the version."""
    return {"version": workspace.project.version, "choices": workspace.load_choices()}


def get_summary(workspace: Workspace) -> JsonObject:
    project = workspace.project
    version = project.version  # read first, so that a concurrent change makes the summary stale
    layout = project.layout
    takes = workspace.get_takes().values()
    segments = (*(take.events or [take]) for take in takes)
    label_counts = Counter(sorted(segment.label for segment in segments if segment.label))
    return {
        "version": version,
        "lastChange": project.last_change,
        "lastUndoneChange": project.last_undone_change,
        "undoneTakeCount": project.undone_take_count,
        "stored": len(workspace.get_entries()),
        "takes": len(takes),
        "simulated": sum(take.origin == SIMULATED for take in takes),
        "background": sum(take.duration for take in takes if not (take.label or take.events)),
        "gestures": [{"name": label, "takes": count} for label, count in label_counts.items()],
        "people": sorted(
            {take.person for take in takes if take.person and take.origin != SIMULATED}
        ),
        "inputs": list_compatible_inputs(layout),
        "layout": layout and str(layout),
        "choices": workspace.load_choices(),
    }


def save_choices(workspace: Workspace, choices: Choices, before: Choices) -> None:
    workspace.save_choices(choices, expected_choices=before)


def undo_change(workspace: Workspace, expect: int) -> str:
    return workspace.project.undo(expect)


def redo_change(workspace: Workspace, expect: int) -> str:
    return workspace.project.redo(expect)


def clear_history(workspace: Workspace, expect: int) -> int:
    return workspace.project.clear_history(expect)


@cache
def _build_sample_preview(name: str) -> JsonObject:
    sample = SAMPLES[name]
    takes = sample.simulate_takes(people=1, takes=1)
    stride = len(takes) // PREVIEW_CLIP_COUNT
    clips = [build_preview_clip(take) for take in takes[1::stride][:PREVIEW_CLIP_COUNT]]
    return {"name": name, "title": sample.title, "gestures": len(takes), "clips": clips}


CALLS = (
    list_projects,
    create_project,
    open_sample,
    get_version,
    get_summary,
    save_choices,
    undo_change,
    redo_change,
    clear_history,
)
