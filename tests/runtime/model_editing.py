"""Rewrites the header of a model file."""

import json
import zipfile


def read_header(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))


def edit_header(source_path, target_path, edit):
    """Copy a model, calling `edit(header)` on the way, and return `target_path`."""
    header = read_header(source_path)
    edit(header)
    with zipfile.ZipFile(source_path) as source, zipfile.ZipFile(target_path, "w") as target:
        for name in source.namelist():
            target.writestr(name, json.dumps(header) if name == "model.json" else source.read(name))
    return target_path
