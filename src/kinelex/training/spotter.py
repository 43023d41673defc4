"""Trains what a spotter needs besides the model of segmented takes."""

import numpy as np

from kinelex.methods.base import Method
from kinelex.runtime.streaming.session import SpotterParameters, StreamConfig
from kinelex.training.dataset import Dataset
from kinelex.training.detector_data import DetectorTrainingSet
from kinelex.training.motion_detector import train_motion_detector
from kinelex.training.shape_detector import train_shape_detector


def train_spotter(dataset: Dataset, method: Method) -> SpotterParameters:
    training_set = DetectorTrainingSet.from_dataset(dataset, method.context)
    frame_rates = [take.fps for take in dataset.takes + dataset.streams if len(take.frames) > 1]
    return SpotterParameters(
        config=StreamConfig(),
        fps=float(np.median(frame_rates or [dataset.takes[0].fps])),
        is_joint_trained=training_set.is_joint_trained,
        joint_indices=training_set.context.joint_indices,
        rest_pose=training_set.rest_pose,
        motions=train_motion_detector(training_set) if training_set.motions else None,
        shapes=train_shape_detector(dataset, training_set) if any(dataset.is_static) else None,
    )
