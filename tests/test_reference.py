"""The signatures in docs/reference.md match the code."""

import inspect
import pkgutil
import re
from annotationlib import Format
from pathlib import Path

import pytest

PAGE_TEXT = (Path(__file__).parent.parent / "docs/reference.md").read_text("utf-8")
# A signature is a call in the first cell of a table row, or a fully qualified call anywhere.
FIRST_CELLS = "\n".join(re.findall(r"^\|([^|]*)\|", PAGE_TEXT, re.MULTILINE))
SIGNATURES = sorted(
    {
        *re.findall(r"`([\w.]+)\(([^`]*)\)`", FIRST_CELLS),
        *re.findall(r"`(kinelex\.[\w.]+)\(([^`]*)\)`", PAGE_TEXT),
    }
)
MODULES_BY_PREFIX = frozendict(
    Analysis="kinelex.analysis", Project="kinelex.store", Tracker="kinelex.vision"
)


def resolve_callable(name):
    prefix = name.partition(".")[0]
    if prefix != "kinelex":
        name = f"{MODULES_BY_PREFIX.get(prefix, 'kinelex')}.{name}"
    return pkgutil.resolve_name(name)


def list_parameters(function):
    """Return the parameters of `function`, without `self` and annotations."""
    signature = inspect.signature(function, annotation_format=Format.STRING)
    return [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]


@pytest.mark.parametrize(
    ("name", "parameter_text"), SIGNATURES, ids=[name for name, _ in SIGNATURES]
)
def test_documented_signature_matches_code(name, parameter_text):
    documented = list_parameters(eval(f"lambda {parameter_text.removesuffix(', ...')}: None"))
    actual = list_parameters(resolve_callable(name))
    if parameter_text.endswith(", ..."):  # further parameters are internal, and must be optional
        omitted = actual[len(documented) :]
        assert omitted
        assert all(parameter.default is not parameter.empty for parameter in omitted)
        actual = actual[: len(documented)]
    assert documented == actual


def test_exported_names_are_documented():
    documented_names = set(re.findall(r"`(\w+)", FIRST_CELLS))
    assert set(pkgutil.resolve_name("kinelex.__all__")) <= documented_names
