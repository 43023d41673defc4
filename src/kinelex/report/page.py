"""Writes the report: one self-contained HTML file with its data, scripts, styles and font."""

import base64
import hashlib
import html
import json
import re
from dataclasses import asdict
from pathlib import Path

from kinelex.analysis.analysis import Analysis
from kinelex.analysis.selection import Selection
from kinelex.errors import KinelexError
from kinelex.files import PathLike, check_output_path, write_atomically
from kinelex.report.clips import JsonObject, encode_data_url
from kinelex.report.snapshot import build_overview, serialize_selection

WEB_DIRECTORY = Path(__file__).with_name("web")
TARGET_ACCURACY = 0.95
FILE_SIGNATURE = '<!doctype html>\n<html lang="en" data-made-by="kinelex">\n'
_RELATIVE_IMPORT_PATTERN = re.compile(r'from "\./([\w/]+\.js)"')


def write_report(
    analysis: Analysis,
    path: PathLike,
    overwrite: bool = False,
    title: str | None = None,
    selection: Selection | None = None,
) -> None:
    """Write an HTML report of `analysis` to `path`.

    An earlier report is always replaced; any other file only with `overwrite`. The report
    recommends `selection`, by default the largest vocabulary with an estimated accuracy of 95%.
    """
    overwrite = overwrite or is_report(path)
    check_output_path(path, overwrite=overwrite)
    title = title or Path(analysis.dataset.location).name
    document = _render_html(_build_report_data(analysis, title, selection))
    with write_atomically(path, overwrite=overwrite) as temporary_path:
        temporary_path.write_bytes(document.encode(errors="replace"))


def is_report(path: PathLike) -> bool:
    try:
        with Path(path).open("rb") as file:
            return file.read(len(FILE_SIGNATURE)) == FILE_SIGNATURE.encode()
    except OSError:
        return False


def _build_report_data(analysis: Analysis, title: str, selection: Selection | None) -> JsonObject:
    """The data omits the names of subjects and files, because reports are shared."""
    recommendation = selection or _select_by_target_accuracy(analysis)
    return {
        "title": title,
        "overview": build_overview(analysis, is_public=True),
        "advice": recommendation and serialize_selection(recommendation),
        "barometers": recommendation and asdict(analysis.barometers(recommendation.gestures)),
        "target": None if selection else TARGET_ACCURACY,
        "suspects": analysis.suspects["reason"].value_counts().to_dict(),
    }


def _select_by_target_accuracy(analysis: Analysis) -> Selection | None:
    """Return None if no vocabulary reaches TARGET_ACCURACY."""
    try:
        return analysis.select(target=TARGET_ACCURACY)
    except KinelexError:
        return None


def _render_html(report_data: JsonObject) -> str:
    import_map = json.dumps({"imports": _inline_modules()})
    entry_script = 'import "report.js";'
    security_policy = (
        "default-src 'none'; "
        f"script-src data: {_compute_csp_hash(import_map)} {_compute_csp_hash(entry_script)}; "
        "style-src 'unsafe-inline'; img-src data:; font-src data:"
    )
    data_json = json.dumps(report_data, separators=(",", ":"), allow_nan=False)
    data_json = data_json.replace("<", "\\u003c")  # a label may contain </script>
    icon_url = encode_data_url("image/svg+xml", (WEB_DIRECTORY / "icon.svg").read_bytes())
    return f"""{FILE_SIGNATURE}<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{security_policy}">
<meta name="viewport" content="width=device-width">
<title>{html.escape(report_data["title"])} · kinelex report</title>
<link rel="icon" href="{icon_url}">
<style>{_inline_styles()}</style>
<script type="application/json" id="findings">{data_json}</script>
<script type="importmap">{import_map}</script>
<script type="module">{entry_script}</script>
<body><noscript>This report needs JavaScript to draw its charts.</noscript>
<template id="licences">{html.escape(_concatenate_files("vendor/*.LICENSE"))}</template>
"""


def _inline_modules() -> dict[str, str]:
    """Map each module's file name to a `data:` URL, against which no relative import resolves."""
    urls_by_name = {}
    for path in sorted(WEB_DIRECTORY.rglob("*.js")):
        source = _RELATIVE_IMPORT_PATTERN.sub(
            lambda match: f'from "{Path(match[1]).name}"', path.read_text()
        )
        urls_by_name[path.name] = encode_data_url("text/javascript", source.encode())
    return urls_by_name


def _inline_styles() -> str:
    font_path = "vendor/inter.woff2"
    font_url = encode_data_url("font/woff2", (WEB_DIRECTORY / font_path).read_bytes())
    return _concatenate_files("*.css").replace(font_path, font_url)


def _concatenate_files(pattern: str) -> str:
    return "".join(path.read_text() for path in sorted(WEB_DIRECTORY.glob(pattern)))


def _compute_csp_hash(script: str) -> str:
    """Return the Content-Security-Policy source that allows the inline `script`."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
