"""Trains the detector of held shapes. Poses in which the background rests are one more class."""

import numpy as np

from kinelex.arrays import Array, group_indices, subsample_evenly
from kinelex.features.pose import PoseExtractor
from kinelex.methods.auto import POSE_TRAINER, create_pose_extractor
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.preprocessing.retargeting import mirror_left_hand
from kinelex.preprocessing.static_poses import extract_static_pose
from kinelex.runtime.streaming.shape_detector import (
    ShapeDetectorConfig,
    ShapeDetectorParameters,
    is_stationary,
)
from kinelex.training.dataset import Dataset
from kinelex.training.detector_data import DetectorTrainingSet
from kinelex.training.rest_pose import impute_missing_joints

MAX_SHAPE_POSES = 900
MIN_POSES_PER_SHAPE = 5
MAX_BACKGROUND_POSES = 300


def train_shape_detector(
    dataset: Dataset, training_set: DetectorTrainingSet
) -> ShapeDetectorParameters:
    config = ShapeDetectorConfig()
    extractor = create_pose_extractor(training_set.context)
    pairs = zip(group_indices(dataset.labels), dataset.is_static, strict=True)
    class_rows = [rows for rows, is_static in pairs if is_static]
    quota = max(MIN_POSES_PER_SHAPE, MAX_SHAPE_POSES // len(class_rows))
    class_rows = [subsample_evenly(rows, quota) for rows in class_rows]
    takes = (
        impute_missing_joints(dataset.takes[row], training_set.rest_pose)
        for row in np.concatenate(class_rows)
    )
    poses = [extract_static_pose(take).take(extractor.joint_indices, 0) for take in takes]
    background_poses = _collect_background_poses(training_set, extractor, config)
    dims = extractor.layout.dims
    data = LabeledFeatures(
        extractor.extract_poses(np.array([pose[:, :dims] for pose in poses + background_poses])),
        np.repeat(np.arange(len(class_rows) + 1), [*map(len, class_rows), len(background_poses)]),
        len(class_rows) + bool(background_poses),
    )
    classifier = POSE_TRAINER.fit(data)
    calibration = POSE_TRAINER.fit_calibration(classifier, data, np.zeros_like(data.labels))
    is_final_pose = np.zeros((dataset.is_static.count(False), len(class_rows)), bool)
    parameters = ShapeDetectorParameters(config, extractor, classifier, calibration, is_final_pose)
    for segment in training_set.motions:
        pose = mirror_left_hand(segment.motion_frames[-1], extractor.layout.skeleton, segment.hand)
        margins, _ = parameters.score_pose(pose)
        is_final_pose[segment.label, margins.argmax()] |= margins.max() >= 0
    return parameters


def _collect_background_poses(
    training_set: DetectorTrainingSet, extractor: PoseExtractor, config: ShapeDetectorConfig
) -> list[Array]:
    size = config.window_ticks
    windows = [
        (clip[start : start + size], hand)
        for clip, hand in zip(
            training_set.background_clips, training_set.background_hands, strict=True
        )
        for start in range(0, len(clip), size)
    ]
    poses = [
        mirror_left_hand(frames.mean(0), extractor.layout.skeleton, hand)
        for frames, hand in windows[:: len(windows) // (10 * MAX_BACKGROUND_POSES) + 1]
        if len(frames) == size and is_stationary(frames, extractor, config)
    ]
    return [poses[row] for row in subsample_evenly(np.arange(len(poses)), MAX_BACKGROUND_POSES)]
