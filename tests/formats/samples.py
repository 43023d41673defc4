"""A minimal synthetic file in each format."""

import json
import struct

import numpy as np

from tests.formats.c3d_writer import build_c3d

TABLE = """take,gesture,person,time,wrist_x,wrist_y,elbow_x,elbow_y
1,wave,ana,0,0.5,1.5,2.5,3.5
1,wave,ana,0.1,0.25,1.25,2.25,3.25
2,push,bo,0,4.5,5.5,6.5,7.5
2,push,bo,0.1,4.25,5.25,6.25,7.25
"""
LONG_TABLE = "frame,landmark,x,y\n0,wrist,1,2\n0,elbow,3,4\n1,elbow,7,8\n1,wrist,5,6\n"
JSONL = '{"t": 0, "wrist": [1, 2], "elbow": {"x": 3, "y": 4}}\n{"t": 0.1, "wrist": [5, 6]}\n'
BVH = """HIERARCHY
ROOT Hips
{
OFFSET 0 0 0
CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT LeftShoulder
{
OFFSET 0 10 0
CHANNELS 3 Zrotation Xrotation Yrotation
JOINT LeftArm
{
OFFSET 5 0 0
CHANNELS 3 Zrotation Xrotation Yrotation
End Site
{
OFFSET 5 0 0
}
}
}
}
MOTION
Frames: 2
Frame Time: .02
1 2 3 0 0 0 0 0 0 0 0 0
1 2 3 0 0 0 90 0 0 0 0 0
"""
GRT = """GRT_LABELLED_TIME_SERIES_CLASSIFICATION_DATA_FILE_V1.0
InfoText:
NumDimensions: 2
TotalNumTrainingExamples: 1
LabelledTimeSeriesTrainingData:
************TIME_SERIES************
ClassID: 7
TimeSeriesLength: 2
TimeSeriesData:
1\t2
3\t4
"""
UEA = "# made up\n@classLabel true a b\n@data\n1,2,?:4,5,6:a\n7,8:9,10:b\n"


def build_ntu_sample(*tracks):
    """Return a .skeleton file with one body per list of x positions."""
    lines = [len(tracks[0])]
    for x_positions in zip(*tracks, strict=True):
        lines.append(len(x_positions))
        for body_id, x in enumerate(x_positions):
            lines += [f"{body_id} 0 1 1 1 1 0 0 0 2", 25, *[f"{x} 2 3 0 0 0 0 0 0 0 0 2"] * 25]
    return "\n".join(map(str, lines))


def build_openpose_sample(*x_positions):
    people = [{"pose_keypoints_2d": [x, 2, 0.9] * 24 + [0, 0, 0]} for x in x_positions]
    return json.dumps({"people": people})


def build_pose_sample():
    """Version 0.2: two frames of one person with a two-point body."""

    def encode_string(text):
        return struct.pack("<H", len(text)) + text.encode()

    header = (
        struct.pack("<f4H", 0.2, 640, 480, 0, 1)
        + encode_string("POSE_LANDMARKS")
        + encode_string("XYC")
    )
    header += struct.pack("<3H", 2, 0, 0) + encode_string("NOSE") + encode_string("LEFT_WRIST")
    values = np.array([1, 2, 3, 4, 5, 6, 7, 8, 1, 1, 1, 0], "<f4")
    return header + struct.pack("<fIH", 25, 2, 1) + values.tobytes()


def build_c3d_sample():
    parameters = {"POINT:LONG_FRAMES": 20.0, "POINT:ANGLES": ["LKneeAngles"]}
    positions = np.arange(1.0, 181).reshape(20, 3, 3)
    labels = ["LSHO", "RSHO", "LKneeAngles"]
    return build_c3d(positions, labels, analog_shape=(2, 1), parameters=parameters)
