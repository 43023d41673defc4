"""Rasterizes tapered capsules with a depth buffer, in orthographic projection along z."""

import math

import numpy as np

from kinelex._numba import compile_kernel, run_in_threads
from kinelex.arrays import Array, compute_norm
from kinelex.data.picture import compute_equalization_table

# Depths and lengths are in pixels.
BACKGROUND_DEPTH = np.float32(1e6)
GRADIENT_RADIUS = 3  # wide enough to blend adjacent capsules into one surface
MAX_DEPTH_STEP = np.float32(6)  # larger steps are occlusion edges, which are all shaded equally
OUTLINE_DEPTH_STEP = np.float32(1.5)  # the step to the background; small, to keep thin fingers lit
DEPTH_ATTENUATION = np.float32(0.7)  # the intensity lost over a depth of one picture size
ROW_PADDING = 8  # rows are drawn in multiples of this, to avoid the SIMD loop's scalar remainder
MIN_PICTURES_PER_THREAD = 32


def render_capsules(spheres: Array, capsules: Array, light_directions: Array, size: int) -> Array:
    """Return pictures of shape (n, size, size), equalized over 1 to 255 on a background of 0.

    `spheres` has shape (n, sphere_count, 4): x, y, z and radius in pixels. A row of `capsules`
    indexes two spheres, and denotes their convex hull. `light_directions` point to the light.
    """
    margin = [GRADIENT_RADIUS, GRADIENT_RADIUS, 0, 0]
    spheres = np.ascontiguousarray(np.add(spheres, margin), np.float32)
    lights = (light_directions / compute_norm(light_directions, keepdims=True)).astype(np.float32)
    picture_count = len(spheres)
    pictures = np.empty((picture_count, size, size), np.uint8)

    def render_batch(worker_index: int, worker_count: int) -> None:
        start = picture_count * worker_index // worker_count
        end = picture_count * (worker_index + 1) // worker_count
        batch = pictures[start:end]
        histograms = np.zeros((len(batch), 256), np.int32)
        _draw_pictures(spheres[start:end], capsules, lights[start:end], batch, histograms)
        _apply_lookup_tables(batch, compute_equalization_table(histograms))

    run_in_threads(render_batch, picture_count // MIN_PICTURES_PER_THREAD)
    return pictures


@compile_kernel
def _draw_pictures(
    spheres: Array, capsules: Array, lights: Array, pictures: Array, histograms: Array
) -> None:
    size = pictures.shape[1] + 2 * GRADIENT_RADIUS
    depth_buffer = np.empty((size, size + ROW_PADDING), np.float32)
    for index in range(len(spheres)):
        depth_buffer[:] = BACKGROUND_DEPTH
        for capsule in capsules:
            draw_capsule(spheres[index, capsule[0]], spheres[index, capsule[1]], depth_buffer)
        _shade_depth_buffer(depth_buffer, lights[index], pictures[index])
        for level in pictures[index].reshape(-1):
            if level:
                histograms[index, level] += 1


@compile_kernel
def draw_capsule(first: Array, second: Array, depth_buffer: Array) -> None:
    """Lower `depth_buffer` to the surface swept from sphere `first` to sphere `second`."""
    zero = np.float32(0)
    one = np.float32(1)
    epsilon = np.float32(0.01)
    if first[3] < second[3]:
        first, second = second, first
    x0 = first[0]
    y0 = first[1]
    z0 = first[2]
    r0 = first[3]
    dx = second[0] - x0
    dy = second[1] - y0
    dz = second[2] - z0
    dr = second[3] - r0
    # At fraction t of the axis, the squared height of the sphere over a pixel is c + 2bt − at².
    a = dx * dx + dy * dy - dr * dr
    if a < epsilon and dz >= 0:  # viewed along its axis, the larger sphere occludes the rest
        dx = dy = dz = dr = zero
    a = a if abs(a) > epsilon else epsilon
    inverse_a = one / a
    inverse_squared_length = one / max(a + dz * dz, epsilon)
    left, right = _compute_pixel_range(x0, dx, r0, dr, len(depth_buffer))
    top, bottom = _compute_pixel_range(y0, dy, r0, dr, len(depth_buffer))
    right += (left - right) % ROW_PADDING
    for y in range(top, bottom):
        depths = depth_buffer[y, left:right]
        py = np.float32(y) - y0
        for x in range(len(depths)):
            px = np.float32(np.int32(left + x)) - x0
            b = px * dx + py * dy + r0 * dr
            c = r0 * r0 - px * px - py * py
            t = (b - dz * np.sqrt(max(b * b + a * c, zero) * inverse_squared_length)) * inverse_a
            t = min(max(t, zero), one)
            squared_height = c + t * (b + b - a * t)
            z = z0 + t * dz - np.sqrt(max(squared_height, zero))
            depths[x] = min(depths[x], z if squared_height > zero else BACKGROUND_DEPTH)


@compile_kernel
def _shade_depth_buffer(depth_buffer: Array, light: Array, picture: Array) -> None:
    """Apply Lambertian shading. Normals come from the depth gradient, which also darkens edges."""
    size = len(picture)
    one = np.float32(1)
    divisor = np.float32(GRADIENT_RADIUS * (GRADIENT_RADIUS + 1))
    light_x = light[0]
    light_y = light[1]
    light_z = light[2]
    attenuation = DEPTH_ATTENUATION / np.float32(size)
    differences = np.empty((2, size), np.float32)
    x_differences = differences[0]
    y_differences = differences[1]
    for y in range(size):
        row = depth_buffer[y + GRADIENT_RADIUS]
        out = picture[y]
        depths = row[GRADIENT_RADIUS:]
        differences[:] = 0
        for step in range(1, GRADIENT_RADIUS + 1):
            left = row[GRADIENT_RADIUS - step :]
            right = row[GRADIENT_RADIUS + step :]
            _add_central_differences(x_differences, left, depths, right)
            above = depth_buffer[y + GRADIENT_RADIUS - step, GRADIENT_RADIUS:]
            below = depth_buffer[y + GRADIENT_RADIUS + step, GRADIENT_RADIUS:]
            _add_central_differences(y_differences, above, depths, below)
        for x in range(size):
            slope_x = x_differences[x] / divisor
            slope_y = y_differences[x] / divisor
            cosine = (slope_x * light_x + slope_y * light_y - light_z) / np.sqrt(
                slope_x * slope_x + slope_y * slope_y + one
            )
            level = np.float32(70) + np.float32(150) * (cosine - attenuation * depths[x])
            out[x] = np.int32(min(max(level, one), np.float32(255))) * (
                depths[x] < BACKGROUND_DEPTH
            )


@compile_kernel
def _add_central_differences(sums: Array, before: Array, center: Array, after: Array) -> None:
    for x in range(len(sums)):
        sums[x] += min(
            max(after[x] - center[x], -MAX_DEPTH_STEP),
            MAX_DEPTH_STEP if after[x] < BACKGROUND_DEPTH else OUTLINE_DEPTH_STEP,
        )
        sums[x] -= min(
            max(before[x] - center[x], -MAX_DEPTH_STEP),
            MAX_DEPTH_STEP if before[x] < BACKGROUND_DEPTH else OUTLINE_DEPTH_STEP,
        )


@compile_kernel
def _apply_lookup_tables(pictures: Array, lookup_tables: Array) -> None:
    for index in range(len(pictures)):
        pixels = pictures[index].reshape(-1)
        lookup_table = lookup_tables[index]
        lookup_table[0] = 0
        for pixel in range(len(pixels)):
            pixels[pixel] = lookup_table[pixels[pixel]]


@compile_kernel
def _compute_pixel_range(
    start: float, delta: float, radius: float, radius_delta: float, size: int
) -> tuple[int, int]:
    """Return the half-open range of pixels that a capsule covers on one axis."""
    low = min(start - radius, start + delta - radius - radius_delta)
    high = max(start + radius, start + delta + radius + radius_delta)
    return max(math.ceil(low), 0), max(min(math.floor(high) + 1, size), 0)
