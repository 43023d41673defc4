"""The joint names of known sensors, in the order in which each reports them.

A sensor that names its joints needs no entry, only spellings that `joint_names` parses. For one
that numbers them, list the names here and select them in `formats.joints` or in its reader.
"""

SIDES = ("left", "right")

# MediaPipe
_FINGERS = ("index_finger", "middle_finger", "ring_finger", "pinky")
HAND_JOINTS = (
    "wrist",
    *(f"thumb_{joint}" for joint in ("cmc", "mcp", "ip", "tip")),
    *(f"{finger}_{joint}" for finger in _FINGERS for joint in ("mcp", "pip", "dip", "tip")),
)

_PAIRED_JOINTS = "shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index"
BODY_JOINTS = ("nose", *(f"{side}_{part}" for part in _PAIRED_JOINTS.split() for side in SIDES))
_EYES = [f"{side}_eye{corner}" for side in SIDES for corner in ("_inner", "", "_outer")]
MEDIAPIPE_POSE = (
    "nose", *_EYES, "left_ear", "right_ear", "mouth_left", "mouth_right", *BODY_JOINTS[1:]
)  # fmt: skip

# Kinect
_KINECT_LIMBS = [
    f"{joint}_{side}"
    for limb in ("shoulder elbow wrist hand", "hip knee ankle foot")
    for side in SIDES
    for joint in limb.split()
]
KINECT_V1 = ("hip_center", "spine", "shoulder_center", "head", *_KINECT_LIMBS)
KINECT_V2 = (
    "spine_base", "spine_mid", "neck", "head", *_KINECT_LIMBS, "spine_shoulder",
    "hand_tip_left", "thumb_left", "hand_tip_right", "thumb_right",
)  # fmt: skip

# OpenPose
_BODY_25 = (
    "Nose Neck RShoulder RElbow RWrist LShoulder LElbow LWrist MidHip RHip RKnee RAnkle LHip LKnee "
    "LAnkle REye LEye REar LEar LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel"
)
OPENPOSE_BODY_25 = tuple(_BODY_25.split())
OPENPOSE_COCO_18 = OPENPOSE_BODY_25[:8] + OPENPOSE_BODY_25[9:19]
