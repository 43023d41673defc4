"""Text decoding and atomic writes."""

from kinelex.files.reading import EncodingError, check_decoded, open_text, read_nonempty_lines
from kinelex.files.writing import PathLike, check_output_path, write_atomically

__all__ = [
    "EncodingError",
    "PathLike",
    "check_decoded",
    "check_output_path",
    "open_text",
    "read_nonempty_lines",
    "write_atomically",
]
