"""Centers and scales series of any offset and magnitude, to preserve precision in float32."""

import math

import numpy as np

from kinelex._numba import compile_kernel
from kinelex.arrays import Array

MAX_TOTAL_DEVIATION = 1e36  # beside a sentinel such as 3.4e38, all other differences underflow
TARGET_EXPONENT = 50  # of the scaled total deviation: no sum of squares overflows, few underflow


@compile_kernel
def rescale_values(values: Array, out: Array) -> float:
    """Write `(values - origin) / scale` to `out`, and return `scale`.

    Both arrays have shape (frame_count, width). The origin is the median of three frames, so that
    one outlying series does not reduce the precision of the others. The scale is a power of two,
    so dividing is exact. It is NaN if a value is not finite or exceeds MAX_TOTAL_DEVIATION.
    """
    frame_count, width = values.shape
    origin = np.zeros(width)
    deviations = np.zeros(width)
    for k in range(width):
        early = values[frame_count // 6, k]
        middle = values[frame_count // 2, k]
        late = values[frame_count * 5 // 6, k]
        origin[k] = max(min(early, middle), min(max(early, middle), late))
    for frame in range(frame_count):
        for k in range(width):
            deviations[k] += abs(values[frame, k] - origin[k])
    total_deviation = deviations.sum()
    if not total_deviation < MAX_TOTAL_DEVIATION:
        return math.nan
    factor = math.ldexp(1.0, min(TARGET_EXPONENT - math.frexp(total_deviation)[1], 1000))
    for frame in range(frame_count):
        for k in range(width):
            out[frame, k] = (values[frame, k] - origin[k]) * factor
    return 1 / factor
