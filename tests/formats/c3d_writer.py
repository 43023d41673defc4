"""A C3D writer that follows the specification at c3d.org and shares no code with the reader."""

import struct

import numpy as np

INTEL = 84
DEC = 85
MIPS = 86
BLOCK_SIZE = 512


def build_c3d(
    positions,
    labels=("LSHO", "RSHO"),
    *,
    residuals=0,
    rate=100.0,
    scale=-1.0,
    first_frame=1,
    analog_shape=(0, 0),
    processor=INTEL,
    parameters=None,
):
    """Return a file of `positions`, which has shape (frame_count, point_count, 3).

    `analog_shape` is (samples per frame, channel count). `parameters` overrides the defaults by
    `GROUP:NAME`: an int or a tuple is stored as 16-bit words, a list as strings, and None omits it.
    """
    frame_count, point_count, _ = positions.shape
    sample_count, channel_count = analog_shape
    analog_count = sample_count * channel_count
    values = {
        "POINT:USED": point_count,
        "POINT:FRAMES": min(frame_count, 65535),
        "POINT:SCALE": scale,
        "POINT:RATE": rate,
        "POINT:UNITS": ["mm"],
        "POINT:DATA_START": 0,
        "ANALOG:USED": channel_count,
        "ANALOG:RATE": rate * sample_count,
    }
    for index, start in enumerate(range(0, len(labels), 255)):
        values[f"POINT:LABELS{index + 1 if index else ''}"] = list(labels[start : start + 255])
    values |= parameters or {}
    data_block = 2 + len(_encode_parameters(values, processor)) // BLOCK_SIZE
    values["POINT:DATA_START"] = data_block
    frame_range = np.minimum([first_frame, first_frame + frame_count - 1], 65535)
    header = (
        bytes([2, 0x50])
        + _encode_integers([point_count, analog_count, *frame_range, 0], processor)
        + _encode_floats([scale], processor)
        + _encode_integers([data_block, sample_count], processor)
        + _encode_floats([rate], processor)
    )
    points = np.empty((frame_count, point_count, 4))
    points[..., :3] = positions if scale < 0 else np.round(positions / scale)
    points[..., 3] = residuals
    words = np.hstack([points.reshape(frame_count, -1), np.full((frame_count, analog_count), 7)])
    data = (_encode_floats if scale < 0 else _encode_integers)(words, processor)
    return _pad_to_block(header) + _encode_parameters(values, processor) + _pad_to_block(data)


def split_words(number):
    return number & 0xFFFF, number >> 16


def _encode_parameters(values, processor):
    group_ids = {}
    records = b""
    for key, value in values.items():
        group, name = key.split(":")
        if group not in group_ids:
            group_ids[group] = len(group_ids) + 1
            records += _encode_record(group, -group_ids[group], b"", processor)
        if value is not None:
            body = _encode_value(value, processor)
            records += _encode_record(name, group_ids[group], body, processor)
    block_count = (len(records) + 6) // BLOCK_SIZE + 1
    return (bytes([1, 0x50, block_count, processor]) + records).ljust(
        block_count * BLOCK_SIZE, b"\0"
    )


def _encode_record(name, group_id, body, processor):
    offset = _encode_integers([len(body) + 3], processor)
    return struct.pack("bb", len(name), group_id) + name.encode() + offset + body + b"\0"


def _encode_value(value, processor):
    match value:
        case bytes():
            return value
        case float():
            return bytes([4, 0]) + _encode_floats([value], processor)
        case int():
            return bytes([2, 0]) + _encode_integers([value], processor)
        case tuple():
            return bytes([2, 1, len(value)]) + _encode_integers(value, processor)
    strings = [text.encode() for text in value]
    width = max(map(len, strings)) + 2
    return bytes([255, 2, width, len(strings)]) + b"".join(text.ljust(width) for text in strings)


def _encode_integers(values, processor):
    return np.asarray(values, np.int64).astype(">u2" if processor == MIPS else "<u2").tobytes()


def _encode_floats(values, processor):
    if processor == DEC:  # VAX F format: the exponent bias is 2 higher, and the words are swapped
        words = (np.asarray(values, "<f4") * 4).ravel().view("<u2")
        return words.reshape(-1, 2)[:, ::-1].tobytes()
    return np.asarray(values, ">f4" if processor == MIPS else "<f4").tobytes()


def _pad_to_block(content):
    return content + bytes(-len(content) % BLOCK_SIZE)
