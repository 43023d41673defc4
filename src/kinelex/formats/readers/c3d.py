"""Marker trajectories in C3D motion capture files. The `c3d` package parses the parameters."""

import itertools
import math
import os
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
lazy import c3d

from kinelex.arrays import Array
from kinelex.errors import KinelexError, format_count, format_list
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import (
    NoRecordingsError,
    ReadResult,
    SkippedInput,
    create_invalid_file_error,
    wrap_parser_errors,
)

# Vicon stores these as points, although they are not positions.
_MODEL_OUTPUT_TYPES = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")

_BLOCK_BYTES = 512
_MAGIC_BYTE = 0x50
_PROCESSOR_TYPES = (84, 85, 86)  # Intel, DEC, MIPS
_MAX_UINT16 = 65535
_CHUNK_BYTES = 4 << 20
_WORDS_PER_POINT = 4  # x, y, z and the residual


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    result = ReadResult()
    with path.open("rb") as file, wrap_parser_errors("C3D"):
        parameters = _ParameterSection(file)
        labels = _get_labels(parameters)
        output_labels = _get_model_output_labels(parameters)
        marker_indices = [index for index, label in enumerate(labels) if label not in output_labels]
        if not marker_indices:
            raise NoRecordingsError("It has no markers. Export the marker trajectories.")
        section = _DataSection(file, parameters)
        nonzero_count = section.count_nonzero_frames()
        frame_count = _resolve_frame_count(parameters, section.stored_count, nonzero_count)
        limits.check_shape(frame_count, len(marker_indices))
        frames = section.read_points(frame_count, marker_indices)
        fps = parameters.get_number("POINT:RATE") or parameters.header.frame_rate or None
        result.units = set(parameters.get_strings("POINT:UNITS")) - {""}
    if dropped_labels := [label for label in labels if label in output_labels]:
        result.notes.add(
            f"Model outputs are not markers, and are not read: {format_list(dropped_labels, 3)}."
        )
    if nonzero_count > frame_count:
        location = f"{path}, after frame {frame_count:,}"
        result.skipped.append(
            SkippedInput(location, "The data continues past the declared frame count.")
        )
    marker_labels = [labels[index] for index in marker_indices]
    result.add_take(frames, marker_labels, fps=fps, source=str(path), name=path.stem)
    return result


def _get_labels(parameters: _ParameterSection) -> list[str]:
    point_count = parameters.header.point_count
    used_count = parameters.get_number("POINT:USED")
    if used_count not in (None, point_count):
        raise _create_error(f"POINT:USED is {used_count}, but the header declares {point_count}")
    labels = parameters.get_strings("POINT:LABELS")[:point_count]
    if len(labels) < point_count:
        raise _create_error(
            f"POINT:LABELS names {len(labels)} of {format_count(point_count, 'point')}"
        )
    return labels


def _get_model_output_labels(parameters: _ParameterSection) -> set[str]:
    return {
        label for name in _MODEL_OUTPUT_TYPES for label in parameters.get_strings(f"POINT:{name}")
    }


class _DataSection:
    """Decodes frames in chunks. `c3d.Reader.read_frames` is slow, and miscounts long files."""

    def __init__(self, file: BinaryIO, parameters: _ParameterSection) -> None:
        header = parameters.header
        self._file = file
        self._parameters = parameters
        self._scale = parameters.get_number("POINT:SCALE") or header.scale_factor
        self._is_float = self._scale < 0
        if not 0 < abs(self._scale) < math.inf or self._scale * header.scale_factor < 0:
            raise _create_error(
                f"its scale is {self._scale:g}, and {header.scale_factor:g} in the header"
            )
        if header.data_block <= header.parameter_block:
            raise _create_error(
                f"its data starts at block {header.data_block}, before its parameters"
            )
        self._point_word_count = _WORDS_PER_POINT * header.point_count
        self._frame_word_count = self._point_word_count + header.analog_count
        self._frame_bytes: int = self._frame_word_count * (4 if self._is_float else 2)
        self._start_offset = (header.data_block - 1) * _BLOCK_BYTES
        end = file.seek(0, os.SEEK_END)
        # C-Motion's rotation data, as exported by Theia3D, follows the frames.
        rotation_block = parameters.get_number("ROTATION:DATA_START") or 0
        if rotation_block > header.data_block and parameters.get_number("ROTATION:USED"):
            end = int(min(end, (rotation_block - 1) * _BLOCK_BYTES))
        self.stored_count: int = max(0, end - self._start_offset) // self._frame_bytes

    def count_nonzero_frames(self) -> int:
        """Return the number of frames up to the last that has a nonzero byte."""
        size = self.stored_count * self._frame_bytes
        for offset in reversed(range(0, size, _CHUNK_BYTES)):
            self._file.seek(self._start_offset + offset)
            if content := self._file.read(min(_CHUNK_BYTES, size - offset)).rstrip(b"\0"):
                return math.ceil((offset + len(content)) / self._frame_bytes)
        return 0

    def read_points(self, frame_count: int, point_indices: list[int]) -> Array:
        """Return positions of shape (frame_count, len(point_indices), 3), NaN where invalid."""
        frames = np.empty((frame_count, len(point_indices), 3), np.float32)
        frames_per_chunk = max(1, _CHUNK_BYTES // self._frame_bytes)
        self._file.seek(self._start_offset)
        for start in range(0, frame_count, frames_per_chunk):
            chunk = frames[start : start + frames_per_chunk]
            content = self._file.read(len(chunk) * self._frame_bytes)
            words = self._parameters.decode_words(content, is_float=self._is_float)
            words = words.reshape(len(chunk), self._frame_word_count)[:, : self._point_word_count]
            points = words.reshape(len(chunk), -1, _WORDS_PER_POINT).take(point_indices, axis=1)
            with np.errstate(over="ignore", invalid="ignore"):
                np.multiply(points[..., :3], 1 if self._is_float else self._scale, out=chunk)
            chunk[points[..., 3] < 0] = np.nan
        return frames


class _ParameterSection:
    """Typed access to parameters by `GROUP:NAME`. Construct it inside `wrap_parser_errors`."""

    def __init__(self, file: BinaryIO) -> None:
        class UncheckedReader(c3d.Reader):  # type: ignore[misc]
            def _check_metadata(self) -> None:
                """Skip assertions that reject valid files, such as 59.94 Hz with analog data."""

        header = file.read(_BLOCK_BYTES)
        if len(header) < _BLOCK_BYTES or header[1] != _MAGIC_BYTE or not header[0]:
            raise _create_error("it does not start with a C3D header")
        file.seek((header[0] - 1) * _BLOCK_BYTES + 3)
        processor_type = int.from_bytes(file.read(1))
        if processor_type not in _PROCESSOR_TYPES:
            raise _create_error(f"its processor type is {processor_type}, not 84, 85 or 86")
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                self._reader = UncheckedReader(file)
        except Exception as error:
            raise _create_error(f"its parameter section cannot be parsed ({error})") from None
        self._data_types = c3d.DataTypes(processor_type)
        self.header = self._reader.header

    def get_number(self, name: str) -> float | None:
        """Return the first value, as the float or unsigned integer that the file declares."""
        parameter = self._reader.get(name)
        if parameter is None or not parameter.bytes:
            return None
        if parameter.bytes_per_element == 4:
            return float(self.decode_words(parameter.bytes[:4], is_float=True)[0])
        is_word = parameter.bytes_per_element == 2
        return int(parameter.uint16_value if is_word else parameter.uint8_value)

    def get_long_number(self, name: str) -> float | None:
        """Return a value that may be stored as two 16-bit words, the low word first."""
        parameter = self._reader.get(name)
        if parameter is None or parameter.bytes_per_element != 2 or len(parameter.bytes) != 4:
            return self.get_number(name)
        low_word, high_word = parameter.uint16_array.ravel().tolist()
        return int(low_word + (high_word << 16))

    def get_strings(self, name: str) -> list[str]:
        """Return the stripped strings of `name`, continued past 255 by `name`2, `name`3, ..."""
        strings = []
        for number in itertools.count(1):
            parameter = self._reader.get(name if number == 1 else f"{name}{number}")
            if parameter is None:
                break
            # `string_array` allocates by the declared dimensions, which a corrupt file inflates.
            width = max([1, *parameter.dimensions[:1]])
            for start in range(0, len(parameter.bytes), width):
                text = self._data_types.decode_string(parameter.bytes[start : start + width])
                strings.append(text.partition("\0")[0].strip())
        return strings

    def decode_words(self, content: bytes, *, is_float: bool) -> Array:
        """Decode 32-bit floats or signed 16-bit integers in the format of the file's processor."""
        parameter = c3d.Param("", self._data_types, dimensions=[-1], bytes=content)
        return np.asarray(parameter.float32_array if is_float else parameter.int16_array)


def _resolve_frame_count(
    parameters: _ParameterSection, stored_count: int, nonzero_count: int
) -> int:
    """Return the frame count, or raise if it contradicts the data section.

    The data section has room for `stored_count` frames. Those after the first `nonzero_count`
    contain only zero bytes, and so may be padding. See "Reading the frame count" at c3d.org.
    """
    header_count = parameters.header.last_frame - parameters.header.first_frame + 1
    point_frames = parameters.get_number("POINT:FRAMES")
    base_count = _validate_count(header_count if point_frames is None else point_frames)
    long_counts = _get_long_counts(parameters)
    # A 16-bit count should saturate at 65535, but some writers let it wrap around.
    declared_counts = [
        count for count in long_counts if base_count in (_MAX_UINT16, count & _MAX_UINT16)
    ] or [base_count]
    unwrapped_count = stored_count - (stored_count - base_count) % (_MAX_UINT16 + 1)
    for count in declared_counts:
        if nonzero_count <= count <= stored_count:
            return count
    declared_count = max(declared_counts)
    if declared_count > stored_count:
        raise _create_error(
            f"it is too short for its {declared_count:,} frames; "
            f"the data section holds {stored_count:,}",
        )
    for count in (*long_counts, header_count, unwrapped_count):
        if nonzero_count <= count <= stored_count:
            return int(count)
    if declared_count <= _MAX_UINT16 < nonzero_count:
        raise _create_error(
            f"it declares {declared_count:,} frames but holds about {nonzero_count:,}, and neither "
            "POINT:LONG_FRAMES nor TRIAL:ACTUAL_END_FIELD gives that count",
        )
    return declared_count


def _get_long_counts(parameters: _ParameterSection) -> list[int]:
    """Return the counts of C-Motion's and Vicon's extensions, where present and valid."""
    counts = [parameters.get_long_number("POINT:LONG_FRAMES")]
    first_frame = parameters.get_long_number("TRIAL:ACTUAL_START_FIELD")
    last_frame = parameters.get_long_number("TRIAL:ACTUAL_END_FIELD")
    if first_frame is not None and last_frame is not None:
        counts.append(last_frame - first_frame + 1)
    return [int(count) for count in counts if count and count > 0 and count.is_integer()]


def _validate_count(count: float) -> int:
    if count < 0 or not count.is_integer():
        raise _create_error(f"its frame count is {count}, not a non-negative integer")
    return int(count)


def _create_error(cause: str) -> KinelexError:
    return create_invalid_file_error("C3D", cause)
