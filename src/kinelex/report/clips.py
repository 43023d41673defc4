"""Converts takes to clips for the browser: upright, facing the viewer, and scaled to [-1, 1]."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from kinelex.arrays import EPSILON, Array, compute_norm, subsample_evenly
from kinelex.data import Skeleton, Take
from kinelex.data.joint_names import FINGERS
from kinelex.data.take import SIMULATED
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.normalization import compute_radius, find_up_axis
from kinelex.preprocessing.resampling import resample_frames
from kinelex.preprocessing.static_poses import extract_static_pose

type JsonObject = dict[str, Any]

SKELETON_PREVIEW_FRAME_COUNT = 24
STROKE_PREVIEW_FRAME_COUNT = 96
MAX_STROKE_JOINT_COUNT = 4
MAX_FRAME_COUNT = 600
MAX_CHANNEL_COUNT = 12
MAX_STATIONARY_LEG_DISPLACEMENT = 0.4  # as a fraction of the largest displacement of any joint
LEG_PARTS = frozenset({"knee", "ankle", "heel", "foot", "toe", "smalltoe"})
TRUNK_PARTS = frozenset({"spine", "chest", "collar", "clavicle"})
SILHOUETTE_GRAY_LEVEL = 96
# Pictures use the colors of the hands that the browser draws.
SHADOW_COLOR = "#3f57b5"
HIGHLIGHT_COLOR = "#e3eaff"


def build_preview_clip(
    take: Take, *, is_static: bool = False, is_public: bool = False
) -> JsonObject:
    """Return one pose, or frames resampled uniformly in time, with missing joints filled.

    With `is_public`, a photo is reduced to its silhouette, because its mask may include a face.
    """
    if take.picture is not None:
        pixels = extract_static_pose(take)
        if is_public and take.origin != SIMULATED:
            pixels = (pixels > 0).astype(np.uint8) * SILHOUETTE_GRAY_LEVEL
        return _build_picture_clip(pixels)
    if len(take.frames) == 1 or (is_static and take.kind == "points"):
        return _build_frame_clip(take, extract_static_pose(take)[None], np.zeros(1))
    frames, times = fill_missing_joints(take.frames, take.times, take.skeleton)
    is_stroke = len(take.skeleton) <= MAX_STROKE_JOINT_COUNT
    frame_count = STROKE_PREVIEW_FRAME_COUNT if is_stroke else SKELETON_PREVIEW_FRAME_COUNT
    uniform_times = np.linspace(times[0], times[-1], frame_count)
    return _build_frame_clip(take, resample_frames(frames, times, frame_count), uniform_times)


def build_full_clip(take: Take) -> JsonObject:
    """Return up to MAX_FRAME_COUNT frames as recorded. The key `numbers` holds their indices."""
    if take.picture is not None:
        return _build_picture_clip(take.picture) | {"numbers": [0]}
    frame_indices = subsample_evenly(np.arange(len(take.frames)), MAX_FRAME_COUNT)
    clip = _build_frame_clip(take, take.frames[frame_indices], take.times[frame_indices])
    return clip | {"numbers": frame_indices.tolist()}


def serialize_skeleton(skeleton: Skeleton) -> JsonObject:
    """Return the topology to draw. `plates` are filled polygons, which replace some `bones`."""
    parts = skeleton.parts
    head_joints = [joint for part, joint in parts.items() if part.name in ("head", "nose")]
    polygons = find_palm_polygons(skeleton) if skeleton.is_hand else _find_torso_polygons(skeleton)
    covered_joints = {*polygon for polygon in polygons}
    if polygons:
        covered_joints |= {joint for part, joint in parts.items() if part.name in TRUNK_PARTS}
    return {
        "form": "hand" if skeleton.is_hand else "body" if skeleton.bones else "points",
        "joints": skeleton.joints,
        "bones": [bone for bone in skeleton.bones if bone[1] not in covered_joints],
        "wires": skeleton.bones,
        "plates": polygons,
        "head": head_joints[0] if head_joints else None,
    }


def serialize_array(array: Array, decimals: int = 3) -> list[Any]:
    """Return `array` as nested lists of rounded numbers, with None for NaN."""
    values: Array = array.astype(float).round(decimals).astype(object)
    values[np.isnan(array)] = None
    return list(values.tolist())


def encode_data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def find_palm_polygons(skeleton: Skeleton) -> list[list[int]]:
    """Return, for each hand, the joint indices of its wrist and of each finger's base."""
    polygons = []
    for wrist in (part for part in skeleton.parts if part.name == "wrist"):
        hand_parts = sorted(part for part in skeleton.parts if part.side == wrist.side)
        finger_bases = (
            next((part for part in hand_parts if part.name == finger), None) for finger in FINGERS
        )
        polygons.append([skeleton.parts[part] for part in (wrist, *finger_bases) if part])
    return polygons


def _find_torso_polygons(skeleton: Skeleton) -> list[list[int]]:
    shoulders = skeleton.find_pair("shoulder")
    hips = skeleton.find_pair("hip")
    return [[*shoulders, *hips[::-1]]] if shoulders and hips else []


def _build_picture_clip(pixels: Array) -> JsonObject:
    """Return a PNG clip of the grayscale `pixels`, in which 0 is transparent."""
    image = ImageOps.colorize(Image.fromarray(pixels), SHADOW_COLOR, HIGHLIGHT_COLOR)
    image.putalpha(Image.fromarray(pixels > 0).convert("L"))
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    url = encode_data_url("image/png", buffer.getvalue())
    return {"form": "picture", "picture": url, "frames": [], "times": [0]}


def _build_frame_clip(take: Take, frames: Array, times: Array) -> JsonObject:
    """`frames` (frame_count, joint_count, axis_count) are drawn in a view fitted to `take`."""
    clip = serialize_skeleton(take.skeleton) | {"times": (times - times[0]).round(3).tolist()}
    if take.kind == "signals":
        return clip | _normalize_signals(frames[:, :MAX_CHANNEL_COUNT])
    return clip | _project_points(take, frames)


def _normalize_signals(frames: Array) -> JsonObject:
    minimum = np.fmin.reduce(frames, None)
    maximum = np.fmax.reduce(frames, None)
    screen_y = (minimum + maximum - 2 * frames) / (maximum - minimum + EPSILON)
    return {"form": "signals", "frames": serialize_array(screen_y)}


def _project_points(take: Take, frames: Array) -> JsonObject:
    reference_frames, _ = fill_missing_joints(take.frames, take.times, take.skeleton)
    reference_frames = subsample_evenly(reference_frames, MAX_FRAME_COUNT)
    view_matrix = _compute_view_matrix(take, reference_frames)
    reference_frames = reference_frames @ view_matrix
    displacements = compute_norm(reference_frames - reference_frames.mean(0)).max(0)
    if len(frames) == 1:
        pose = np.where(np.isnan(frames), np.nanmean(frames, (0, 1)), frames)
        visible_points = pose @ view_matrix
    else:
        visible_points = reference_frames[:, _select_visible_joints(take.skeleton, displacements)]
    minimum = visible_points.min((0, 1))
    maximum = visible_points.max((0, 1))
    half_extent = (maximum - minimum)[:2].max() / 2 + EPSILON
    return {
        "frames": serialize_array((frames @ view_matrix - (minimum + maximum) / 2) / half_extent),
        "size": round(float(np.median(compute_radius(reference_frames)) / half_extent), 3),
        "solid": frames.shape[2] == 3,
        "trails": _select_trail_joints(take.skeleton, displacements) if len(frames) > 1 else [],
    }


def _compute_view_matrix(take: Take, frames: Array) -> Array:
    """Return the (axis_count, 3) map from the take's axes to right, down and depth."""
    skeleton = take.skeleton
    up_axis = find_up_axis(frames, skeleton)
    shoulders = skeleton.find_pair("shoulder")
    if frames.shape[2] == 2:
        return np.eye(2, 3) * [1, -1 if up_axis is not None and up_axis[1] > 0 else 1, 1]
    if up_axis is None or shoulders is None:
        # The y axis points down for a camera's 21 hand landmarks, and up for other sensors.
        is_from_camera = take.origin or (skeleton.is_hand and len(skeleton) % 21 == 0)
        return np.diag([1.0, 1 if is_from_camera else -1, 1])
    right_axis = (frames[:, shoulders[0]] - frames[:, shoulders[1]]).mean(0) * (up_axis == 0)
    right_axis = right_axis / (compute_norm(right_axis) + EPSILON)
    depth_axis = np.cross(right_axis, -up_axis)
    arm_center = frames[:, list(skeleton.arms or shoulders)].mean((0, 1))
    is_facing_away = (arm_center - frames[:, shoulders].mean((0, 1))) @ depth_axis > 0
    return np.stack([right_axis, -up_axis, -depth_axis if is_facing_away else depth_axis], 1)


def _select_visible_joints(skeleton: Skeleton, displacements: Array) -> list[int]:
    """Exclude stationary legs from the bounding box, so that the arms are drawn larger."""
    leg_joints = [joint for part, joint in skeleton.parts.items() if part.name in LEG_PARTS]
    threshold = MAX_STATIONARY_LEG_DISPLACEMENT * displacements.max()
    if skeleton.find_pair("shoulder") and displacements[leg_joints].max(initial=0) < threshold:
        return [joint for joint in range(len(skeleton)) if joint not in leg_joints]
    return list(range(len(skeleton)))


def _select_trail_joints(skeleton: Skeleton, displacements: Array) -> list[int]:
    """Return the most displaced joint, and its symmetric joint if that moves half as far."""
    if not skeleton.bones:
        return [int(joint) for joint in np.argsort(-displacements)[:3]]
    main_joint = int(displacements.argmax())
    candidates = next((pair for pair in skeleton.symmetries if main_joint in pair), (main_joint,))
    return [joint for joint in candidates if displacements[joint] >= displacements[main_joint] / 2]
