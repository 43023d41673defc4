"""Converts tables of any file format to takes, and back.

`takes.read_table` runs the stages on a `source.TableSource`: `header`, `schema`, `parser`,
`repair`, `pivot` and `grouping`. `serialization` is the inverse.
"""
