"""Simulated takes: `catalogue:motions`, `catalogue:NAME` and `catalogue:NAME:pictures`."""

from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult
from kinelex.simulate import catalogue, simulate_motions
from kinelex.simulate.shapes.table import read_shape_table


def read_by_name(name: str, options: ReadOptions) -> ReadResult:
    if name == "motions":
        takes = simulate_motions()
    else:
        shape_table = read_shape_table(name.removesuffix(":pictures"), options.encoding)
        takes = catalogue(shape_table, pictures=name.endswith(":pictures"))
    return ReadResult(takes, notes={"These takes are simulated."})
