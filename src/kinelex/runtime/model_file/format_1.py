"""Migrates model format 1, which stored neither topology, filters nor settings.

The tables and settings here are those of release 0.1.0. They repeat today's defaults on purpose,
and must never change: the arrays in format 1 files were trained with them.
"""

from dataclasses import replace
from typing import Any

from kinelex.arrays import Array
from kinelex.data import Layout, Skeleton, SkeletonType
from kinelex.data.joint_names import JointVocabulary
from kinelex.data.topology import infer_topology
from kinelex.features.coordinates import CoordinateExtractor
from kinelex.features.image import ImageExtractor
from kinelex.features.motion import MotionConfig, MotionExtractor
from kinelex.features.motion_filters import ViewSpec, generate_view_filters
from kinelex.features.motion_views import ViewConfig
from kinelex.features.pose import PoseConfig, PoseExtractor
from kinelex.features.ticks import TickConfig, TickExtractor
from kinelex.features.windows import WindowParameters
from kinelex.preprocessing.resampling import PacingConfig
from kinelex.preprocessing.static_poses import StillnessConfig
from kinelex.runtime.calibration import Calibration
from kinelex.runtime.classifiers.kernel_ridge import Anchors, Kernel, KernelRidgeClassifier
from kinelex.runtime.classifiers.metrics import BetaSearch, DtwMetric, LshMetric, PcaMetric
from kinelex.runtime.classifiers.nearest_neighbor import NearestNeighborClassifier
from kinelex.runtime.classifiers.projection import PcaProjection
from kinelex.runtime.classifiers.tree_ensemble import TreeEnsembleClassifier
from kinelex.runtime.model import GestureModel, MethodParameters, StoredClassifier, StoredExtractor
from kinelex.runtime.streaming.motion_detector import (
    LowRankKernel,
    MotionDetectorConfig,
    MotionDetectorParameters,
)
from kinelex.runtime.streaming.peak_picking import PeakConfig
from kinelex.runtime.streaming.session import SpotterParameters, StreamConfig
from kinelex.runtime.streaming.shape_detector import ShapeDetectorConfig, ShapeDetectorParameters
from kinelex.runtime.streaming.subject_tracker import SubjectConfig
from kinelex.runtime.streaming.subsequence_matching import TemplateParameters

type Arrays = dict[str, Array]

_JOINT_VOCABULARY = JointVocabulary(
    part_spellings=frozendict(
        pelvis="pelvis hipcenter hipcentre centerhip midhip hips spinebase root waist sacrum",
        spine="spine spinemid midspine torso spinenavel abdomen",
        chest="chest spinechest thorax sternum strn",
        collar="shouldercenter shouldercentre centershoulder midshoulder spineshoulder",
        neck="neck c7",
        head="head ariel",
        nose="nose",
        eye="eye",
        ear="ear",
        clavicle="clavicle collar",
        shoulder="shoulder upperarm arm sho should fsh",
        elbow="elbow forearm lowerarm elb",
        wrist="wrist wra wre",
        hand="hand fin ihand",
        handtip="handtip tiphand",
        palm="palm palmcenter palmcentre",
        hip="hip thigh upleg upperleg",
        knee="knee shin lowerleg leg kne",
        ankle="ankle ank",
        heel="heel hee hel",
        foot="foot",
        toe="toe toes bigtoe footindex toebase",
        smalltoe="smalltoe",
    ),
    finger_spellings=frozendict(
        thumb="thumb", index="index", middle="middle", ring="ring", pinky="pinky little pinkie"
    ),
    side_spellings=frozendict(left="left l lt", right="right r rt"),
    segment_sequences=(
        "cmc mcp pip ip dip",
        "carpal metacarpal proximal intermediate distal",
        "base first second third",
        "a b c d",
        "0 1 2 3 4 5",
    ),
    tip_spellings="tip end",
    ignored_words="joint finger position pos landmark pose body bone",
    parents=frozendict(
        spine="pelvis",
        chest="spine",
        collar="chest",
        neck="collar",
        head="neck",
        nose="head",
        eye="nose",
        ear="eye",
        clavicle="neck",
        shoulder="clavicle",
        elbow="shoulder",
        wrist="elbow",
        hand="wrist",
        handtip="hand",
        palm="hand",
        hip="pelvis",
        knee="hip",
        ankle="knee",
        heel="ankle",
        foot="ankle",
        toe="foot",
        smalltoe="foot",
    ),
)
_BODY_VIEWS = (
    ViewSpec("path", 0.5, "path"),
    ViewSpec("direction", 0.35, "heading"),
    ViewSpec("dominant_direction", 0.8, "lead"),
    ViewSpec("root_relative_pose", 0.6, "pose", is_posture=True),
    ViewSpec("bone_directions", 0.35, "limbs", is_posture=True),
    ViewSpec("tip_distance_direction", 0.6, "closing"),
    ViewSpec("root_relative_path", 0.5, "bend"),
    ViewSpec("tip_distances", 0.6, "gaps", is_posture=True),
)
_HAND_VIEWS = (
    ViewSpec("displacement", 0.65, "from_start"),
    ViewSpec("compressed_path", 0.75, "extent"),
    ViewSpec("direction", 0.3, "heading"),
    ViewSpec("dominant_direction", 0.6, "lead"),
    ViewSpec("bone_directions", 0.35, "limbs", is_posture=True),
    ViewSpec("tip_distances", 0.35, "gaps", is_posture=True),
    ViewSpec("centered_pose", 0.5, "shape", is_posture=True),
    ViewSpec("centered_direction", 0.4, "reshaping"),
)
_POINT_VIEWS = (
    ViewSpec("path", 0.7, "path"),
    ViewSpec("displacement", 0.5, "from_start"),
    ViewSpec("direction", 0.8, "heading"),
    ViewSpec("root_relative_pose", 0.6, "pose", is_posture=True),
)
_STILLNESS = StillnessConfig(
    joint_tolerance=0.08,
    finger_tolerance=0.35,
    hand_drift_tolerance=0.8,
    settling_seconds=0.4,
    median_window_seconds=0.16,
)
_POSE = PoseConfig(
    position_weight=0.4,
    direction_weight=0.4,
    distance_weight=1.6,
    min_bone_length=0.15,
    min_trunk_length=0.05,
    max_pair_count=2000,
)
_MOTION = MotionConfig(
    dilations=(1, 3, 6),
    output_scale=0.79,
    amplitude_weight=1.0,
    pose_weight=1.5,
    views=ViewConfig(
        frame_count=32,
        min_displacement=0.05,
        min_trunk_length=0.05,
        pacing=PacingConfig(
            rate_hz=60, smoothing_seconds=0.04, max_frame_count=1024, rest_fraction=0.05
        ),
    ),
    stillness=_STILLNESS,
)
_IMAGE = ImageExtractor(
    cells_per_side=8,
    tilts_radians=(0.0, -0.15, 0.15),
    tilt_weights=(1.0, 0.6, 0.6),
    half_width_sigmas=2.5,
    whitening_strength=0.85,
)
_STREAM = StreamConfig(
    tick_rate_hz=30,
    settling_seconds=0.5,
    history_seconds=6.0,
    subject=SubjectConfig(
        max_gap_seconds=0.4,
        joint_decay_seconds=0.3,
        max_jump_radii=2.0,
        max_speed_radii_per_second=25.0,
    ),
)
_MOTION_DETECTOR = MotionDetectorConfig(
    cost_memory_ticks=10,
    movement_threshold=0.5,
    progress_slack_seconds=0.5,
    peaks=PeakConfig(
        margin_scale=0.5,
        continuation_fraction=0.5,
        peak_hold_seconds=0.09,
        min_interval_seconds=0.2,
        stall_timeout_seconds=0.45,
        min_progress=0.2,
        pause_seconds=0.3,
        max_movement_seconds=6.0,
        confidence_midpoint=0.9,
        confidence_slope=5.0,
    ),
)
_SHAPE_DETECTOR = ShapeDetectorConfig(
    stride_ticks=3,
    window_ticks=6,
    confirmation_count=3,
    max_displacement=0.45,
    max_hand_displacement=0.27,
    hysteresis_margin=0.5,
    hand_tilts_radians=(0.0, 0.2, -0.2),
    stillness=_STILLNESS,
)
_METHODS = (
    "auto",
    "pca",
    "lsh",
    "forest",
    "dtw",
    "equal-dtw",
    "global-dtw",
    "weighted-dtw",
    "lda-dtw",
)


def migrate_format_1(
    header: dict[str, Any], arrays: Arrays
) -> tuple[GestureModel, SpotterParameters | None, float, tuple[Any, ...]]:
    """Return the fields of a `SavedModel`."""
    settings = header["settings"]
    if (name := header["method"]) not in _METHODS:
        raise ValueError(f"method cannot be {name!r:.40}")
    joints, clamp = (settings[key] and tuple(settings[key]) for key in ("joints", "clamp"))
    layout = Layout(header["kind"], _build_skeleton(header["joints"]), header["dims"])
    joint_indices = layout.skeleton.resolve_joints(joints, _JOINT_VOCABULARY)
    calibration = header["calibration"]
    model = GestureModel(
        method=MethodParameters(name, joints, clamp, settings["beta"]),
        gestures=tuple(header["gestures"]),
        is_static=tuple(settings["still"]),
        layout=layout,
        extractor=_build_extractor(name, layout, joint_indices, settings),
        classifier=_build_classifier(
            name, _select_by_prefix(arrays, "method/"), all(settings["still"])
        ),
        calibration=Calibration(*(calibration[key] for key in ("threshold", "span", "sharpness"))),
        class_prototypes=arrays["typical"],
        tracker=header["tracker"],
        is_simulated=header["simulated"],
    )
    spotter = None
    if layout.kind != "picture":
        spotter = _build_spotter(
            _select_by_prefix(arrays, "spotting/"), layout, joint_indices, settings
        )
    return model, spotter, header["sensitivity"], tuple(header["classes"])


def _build_skeleton(joint_names: list[str]) -> Skeleton:
    return Skeleton(joint_names, infer_topology(tuple(joint_names), _JOINT_VOCABULARY))


def _select_joints(layout: Layout, joint_indices: tuple[int, ...]) -> Layout:
    names = [layout.skeleton.joints[index] for index in joint_indices]
    return replace(layout, skeleton=_build_skeleton(names))


def _select_by_prefix(arrays: Arrays, prefix: str) -> Arrays:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _build_extractor(
    method: str, layout: Layout, joint_indices: tuple[int, ...], settings: dict[str, Any]
) -> StoredExtractor:
    is_static = all(settings["still"])
    if method != "auto":
        is_flattened = not method.endswith("dtw")
        return CoordinateExtractor(joint_indices, is_static, is_flattened, frame_count=32)
    if layout.kind == "picture":
        return _IMAGE
    layout = _select_joints(layout, joint_indices)
    pose_extractor = PoseExtractor(joint_indices, layout, settings["unit"], _POSE)
    if is_static:
        return pose_extractor
    specs = {SkeletonType.BODY: _BODY_VIEWS, SkeletonType.HAND: _HAND_VIEWS}
    filters = generate_view_filters(specs.get(layout.skeleton_type, _POINT_VIEWS), layout, 3, 48)
    optional_pose = pose_extractor if any(settings["still"]) else None
    return MotionExtractor(joint_indices, layout, settings["unit"], _MOTION, filters, optional_pose)


def _build_classifier(method: str, arrays: Arrays, is_static: bool) -> StoredClassifier:
    if method == "auto":
        return _build_kernel_ridge(arrays, is_static)
    metric: PcaMetric | LshMetric | DtwMetric
    if method.endswith("dtw"):
        search = None
        if "beta" in arrays:
            clamp = tuple(arrays["clamp"].tolist())
            search = BetaSearch(clamp, arrays["beta"].item(), arrays["betas"], arrays["ratios"])
        metric = DtwMetric(arrays.get("joint_weights"), search)
    else:
        projection = PcaProjection(arrays["mean"], arrays["axes"])
        if method == "forest":
            keys = ("roots", "children", "features", "thresholds", "votes", "counts")
            return TreeEnsembleClassifier(projection, 64, *(arrays[key] for key in keys))
        metric = (
            PcaMetric(projection) if method == "pca" else LshMetric(projection, arrays["planes"])
        )
    return NearestNeighborClassifier(metric, arrays["references"], arrays["counts"])


def _build_kernel_ridge(arrays: Arrays, is_static: bool) -> KernelRidgeClassifier:
    kernel = Kernel("exponential", 1.0) if is_static else Kernel("gaussian", 0.3)
    anchors = Anchors(kernel, arrays["centre"], arrays["anchors"], arrays["squares"])
    return KernelRidgeClassifier(
        anchors, 0.01, arrays["inverse"], arrays["weights"], arrays["counts"]
    )


def _build_spotter(
    arrays: Arrays, layout: Layout, joint_indices: tuple[int, ...], settings: dict[str, Any]
) -> SpotterParameters:
    joint_indices = (
        tuple(index for index in joint_indices if arrays["seen"][index]) or joint_indices
    )
    layout = _select_joints(layout, joint_indices)
    motions = None
    shapes = None
    if not all(settings["still"]):
        motions = _build_motion_detector(_select_by_prefix(arrays, "motions/"), layout.skeleton)
    if any(settings["still"]):
        layout = replace(layout, dims=2) if settings["flat"] else layout
        shapes = ShapeDetectorParameters(
            config=_SHAPE_DETECTOR,
            extractor=PoseExtractor(joint_indices, layout, settings["unit"], _POSE),
            classifier=_build_kernel_ridge(_select_by_prefix(arrays, "shapes/"), is_static=True),
            calibration=Calibration(*arrays["shapes/calibration"].tolist()),
            is_final_pose=arrays["shapes/ends_in"],
        )
    fps = arrays["fps"].item()
    return SpotterParameters(
        _STREAM, fps, arrays["seen"], joint_indices, arrays["rest"], motions, shapes
    )


def _build_motion_detector(arrays: Arrays, skeleton: Skeleton) -> MotionDetectorParameters:
    tick_config = TickConfig(velocity_lag_ticks=2, slow_speed_fraction=0.3, max_magnitude=4.0)
    tick_keys = ("up", "units", "speeds", "means", "spreads", "widths")
    kernel_keys = ("mean", "scale", "axes", "stretch", "anchors", "squares")
    is_left_unseen, is_right_unseen = arrays["unseen_hands"]
    return MotionDetectorParameters(
        config=_MOTION_DETECTOR,
        ticks=TickExtractor(skeleton, tick_config, *(arrays[f"cues/{key}"] for key in tick_keys)),
        windows=WindowParameters(
            (1, 2, 4, 8), arrays["windows/filters"], tuple(arrays["windows/windows"].tolist())
        ),
        kernel=LowRankKernel(*(arrays[f"regression/{key}"] for key in kernel_keys)),
        regression_weights=arrays["regression/weights"],
        regression_threshold=arrays["threshold"].item(),
        templates=TemplateParameters(
            feature_indices=arrays["templates/columns"],
            feature_weights=arrays["templates/weights"],
            direction_width=int(arrays["cues/widths"][0]),
            point_count=24,
            scaled_points=arrays["templates/points"],
            squared_norms=arrays["templates/squares"],
            points_per_tick=arrays["templates/paces"],
            stall_penalty=0.03,
        ),
        cost_thresholds=arrays["limits"],
        template_weight=arrays["trust"].item(),
        is_contained=arrays["within"],
        mirrored_hand="left" if is_left_unseen else "right" if is_right_unseen else None,
    )
