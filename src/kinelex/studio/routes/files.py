"""Endpoints that import uploaded files and download the report and the model.

An upload is one request body: a line of JSON that lists [path, size in bytes] for each file,
followed by the concatenated contents.
"""

import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path, PureWindowsPath

from pydantic import NonNegativeInt, TypeAdapter
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from kinelex.errors import KinelexError, add_error_context, format_list
from kinelex.formats import ReadOptions, load_source
from kinelex.formats.result import SYSTEM_FILE_REASON
from kinelex.progress import report_progress
from kinelex.report import write_report
from kinelex.report.clips import JsonObject
from kinelex.store import Project
from kinelex.studio.inputs import list_compatible_inputs
from kinelex.studio.routes.dispatch import (
    check_content_length,
    create_response,
    get_workspace,
    run_job,
)
from kinelex.studio.workspace import Sensitivity, Workspace
from kinelex.vision.targets import TRACKS

MAX_UPLOAD_BYTES = 2 << 30
MAX_MANIFEST_BYTES = 16 << 20
MAX_REMARK_COUNT = 20
_CHUNK_BYTES = 1 << 20
_MANIFEST_ADAPTER = TypeAdapter(list[tuple[str, NonNegativeInt]])


def download_report(workspace: Workspace) -> bytes:
    analysis = workspace.get_analysis_context().analysis
    title = workspace.project.path.stem
    return _write_to_bytes(lambda path: write_report(analysis, path, title=title))


def download_model(workspace: Workspace, excluded: list[str], sensitivity: Sensitivity) -> bytes:
    return _write_to_bytes(workspace.get_live_recognizer(excluded, sensitivity).save)


async def handle_import(request: Request) -> Response:
    """With `level=inside`, the upload is one dataset directory, whose name is not a label."""
    project = (await run_in_threadpool(get_workspace, request)).project
    is_dataset_directory = request.query_params.get("level") == "inside"
    async with _receive_upload(request) as upload_path:
        summary = await run_job(
            request, lambda: _import_upload(project, upload_path, is_dataset_directory)
        )
    return create_response(summary)


def _write_to_bytes(write_file: Callable[[Path], None]) -> bytes:
    with tempfile.TemporaryDirectory(prefix="kinelex-") as directory:
        path = Path(directory, "download")
        write_file(path)
        return path.read_bytes()


@asynccontextmanager
async def _receive_upload(request: Request) -> AsyncIterator[Path]:
    """Yield the path of the request body, in a temporary directory that is removed on exit."""
    check_content_length(request, MAX_UPLOAD_BYTES)
    directory = Path(tempfile.mkdtemp(prefix="kinelex-"))
    upload_path = directory / "upload"
    try:
        with add_error_context("The upload"), upload_path.open("wb") as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
        yield upload_path
    finally:
        await run_in_threadpool(shutil.rmtree, directory)


def _import_upload(project: Project, upload_path: Path, is_dataset_directory: bool) -> JsonObject:
    root = upload_path.with_name("files")
    inputs = list_compatible_inputs(project.layout)
    tracking_target = inputs[0] if len(inputs) == 1 and inputs[0] in TRACKS else None
    try:
        with add_error_context("The upload"):
            _extract_files(upload_path, root)
        source = next(root.iterdir(), root) if is_dataset_directory else root
        read_result = load_source(source, ReadOptions(track=tracking_target))
        takes = [
            take.replace(source=_strip_root(take.source or "", root)) for take in read_result.takes
        ]
    except KinelexError as error:
        raise KinelexError(_strip_root(str(error), root)) from None
    import_result = project.import_takes(takes, case_sensitive=False, disable_superseded=True)

    labels = sorted({take.label for take in takes if take.label})
    label_remarks = [f"Read as the gestures {format_list(labels, 12)}."] if labels else []
    skip_remarks = [
        f"Left out {file}: {reason}"
        for file, reason in read_result.skipped
        if reason != SYSTEM_FILE_REASON
    ]
    remarks = [*label_remarks, *sorted(read_result.notes), *skip_remarks]
    return {
        "added": len(import_result.added_ids),
        "updated": len(import_result.updated_ids),
        "known": import_result.unchanged_count,
        "skipped": len(skip_remarks),
        "remarks": [_strip_root(remark, root) for remark in remarks[:MAX_REMARK_COUNT]],
    }


def _extract_files(upload_path: Path, root: Path) -> None:
    root.mkdir()
    with upload_path.open("rb") as body:
        manifest = _MANIFEST_ADAPTER.validate_json(body.readline(MAX_MANIFEST_BYTES))
        for name, remaining_bytes in report_progress(manifest, "Unpacking files", len(manifest)):
            path = PureWindowsPath(name)  # parses both separators, and drive letters
            if path.anchor or not path.parts or ".." in path.parts or "\0" in name:
                raise KinelexError(f"{name!r} is not a relative file path.")
            output_path = root.joinpath(*path.parts)
            output_path.parent.mkdir(parents=True, exist_ok=True)
            with output_path.open("xb") as file:
                while remaining_bytes and (chunk := body.read(min(remaining_bytes, _CHUNK_BYTES))):
                    remaining_bytes -= file.write(chunk)
            if remaining_bytes:
                raise KinelexError(f"{name} arrived incomplete. Drop it again.")


def _strip_root(text: str, root: Path) -> str:
    """Make every path in `text` relative to the temporary `root`, which the user never sees."""
    return text.replace(f"{root}{os.sep}", "").replace(str(root), "The drop")


CALLS = (download_report, download_model)
