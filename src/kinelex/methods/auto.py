"""The default method: fixed features that ignore who performs, and kernel ridge regression."""

from dataclasses import replace

from kinelex.data import Layout, SkeletonType
from kinelex.features.image import ImageExtractor
from kinelex.features.motion import MotionConfig, MotionExtractor
from kinelex.features.motion_filters import ViewSpec, generate_view_filters
from kinelex.features.pose import PoseExtractor
from kinelex.methods.base import Method, MethodContext
from kinelex.methods.kernel_ridge import KernelRidgeTrainer
from kinelex.runtime.classifiers.kernel_ridge import Kernel

# The features have a fixed scale, so the kernel widths need no tuning.
POSE_TRAINER = KernelRidgeTrainer(Kernel("exponential", gamma=1.0))
MOTION_TRAINER = KernelRidgeTrainer(Kernel("gaussian", gamma=0.3))
FILTERS_PER_DILATION = 48

# Fingers are tracked poorly and vary between people, so a hand is known mostly by its path, and a
# body by its articulation. A seed is an arbitrary string.
BODY_VIEWS = (
    ViewSpec("path", 0.5, seed="path"),
    ViewSpec("direction", 0.35, seed="heading"),
    ViewSpec("dominant_direction", 0.8, seed="lead"),
    ViewSpec("root_relative_pose", 0.6, seed="pose", is_posture=True),
    ViewSpec("bone_directions", 0.35, seed="limbs", is_posture=True),
    ViewSpec("tip_distance_direction", 0.6, seed="closing"),
    ViewSpec("root_relative_path", 0.5, seed="bend"),
    ViewSpec("tip_distances", 0.6, seed="gaps", is_posture=True),
)
HAND_VIEWS = (
    ViewSpec("displacement", 0.65, seed="from_start"),
    ViewSpec("compressed_path", 0.75, seed="extent"),
    ViewSpec("direction", 0.3, seed="heading"),
    ViewSpec("dominant_direction", 0.6, seed="lead"),
    ViewSpec("bone_directions", 0.35, seed="limbs", is_posture=True),
    ViewSpec("tip_distances", 0.35, seed="gaps", is_posture=True),
    ViewSpec("centered_pose", 0.5, seed="shape", is_posture=True),
    ViewSpec("centered_direction", 0.4, seed="reshaping"),
)
POINT_VIEWS = (
    ViewSpec("path", 0.7, seed="path"),
    ViewSpec("displacement", 0.5, seed="from_start"),
    ViewSpec("direction", 0.8, seed="heading"),
    ViewSpec("root_relative_pose", 0.6, seed="pose", is_posture=True),
)
VIEWS_BY_SKELETON_TYPE = frozendict(
    {
        SkeletonType.BODY: BODY_VIEWS,
        SkeletonType.HAND: HAND_VIEWS,
        SkeletonType.POINTS: POINT_VIEWS,
        SkeletonType.SIGNALS: POINT_VIEWS,
    }
)


def create_auto_method(context: MethodContext) -> Method:
    if context.layout.kind == "picture":
        return Method(context, ImageExtractor(), POSE_TRAINER)
    if all(context.is_static):
        extractor = create_pose_extractor(context)
        context = replace(context, layout=replace(context.layout, dims=extractor.layout.dims))
        return Method(context, extractor, POSE_TRAINER)
    return Method(context, _create_motion_extractor(context), MOTION_TRAINER)


def create_pose_extractor(context: MethodContext) -> PoseExtractor:
    layout = _select_joints(context)
    # An estimated depth adds no accuracy, and other input may have it on any scale or not at all.
    layout = replace(layout, dims=2) if context.has_estimated_depth else layout
    return PoseExtractor(context.joint_indices, layout, context.signal_scale)


def _create_motion_extractor(context: MethodContext) -> MotionExtractor:
    layout = _select_joints(context)
    config = MotionConfig()
    specs = VIEWS_BY_SKELETON_TYPE[layout.skeleton_type]
    filters = generate_view_filters(specs, layout, len(config.dilations), FILTERS_PER_DILATION)
    fields = (context.joint_indices, layout, context.signal_scale)
    pose_extractor = PoseExtractor(*fields) if any(context.is_static) else None
    return MotionExtractor(*fields, config, filters, pose_extractor)


def _select_joints(context: MethodContext) -> Layout:
    skeleton = context.layout.skeleton.select_joints(context.joint_indices)
    return replace(context.layout, skeleton=skeleton)
