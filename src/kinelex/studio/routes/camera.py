"""The camera WebSocket: receives images, and returns joints and matches. No image is stored.

The client sends `CameraSettings` as JSON text, then one binary message per image: a timestamp in
seconds as a little-endian double, followed by a JPEG. Later text messages update the sensitivity.
"""

import base64
import io
import struct
from contextlib import suppress

import numpy as np
from PIL import Image, ImageDraw
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from kinelex.arrays import Array
from kinelex.data import Skeleton
from kinelex.data.picture import extract_hand_picture
from kinelex.errors import KinelexError
from kinelex.preprocessing.normalization import compute_radius
from kinelex.report.clips import (
    JsonObject,
    find_palm_polygons,
    serialize_array,
    serialize_skeleton,
)
from kinelex.spotter import Spotter
from kinelex.studio.inputs import InputType, get_tracking_target
from kinelex.studio.routes.dispatch import encode_json, get_workspace, run_job
from kinelex.studio.workspace import DEFAULT_SENSITIVITY, Sensitivity, Workspace
from kinelex.vision.targets import SKELETONS
from kinelex.vision.tracker import Tracker, TrackingResult

MAX_MESSAGE_BYTES = 2 << 20
MAX_IMAGE_SIDE_PIXELS = 1920
FINGER_WIDTH_RATIO = 0.45  # relative to the hand's radius, including a margin
_TIMESTAMP_STRUCT = struct.Struct("<d")


class CameraSettings(BaseModel):
    input: InputType
    excluded: list[str] | None = None
    """The labels to omit from spotting. None disables spotting."""
    sensitivity: Sensitivity = DEFAULT_SENSITIVITY


class CameraSession:
    def __init__(self, workspace: Workspace, settings: CameraSettings) -> None:
        target = get_tracking_target(settings.input)
        self._is_capturing_pictures = settings.input == "pictures"
        self._spotter: Spotter | None = None
        if settings.excluded is not None:
            recognizer = workspace.get_live_recognizer(settings.excluded, settings.sensitivity)
            self._spotter = Spotter(recognizer, skeleton=SKELETONS.get(target))
        self.tracker = Tracker(target)

    def set_sensitivity(self, sensitivity: float) -> None:
        if self._spotter:
            self._spotter.recognizer.sensitivity = sensitivity

    def process_image(self, message: bytes) -> JsonObject:
        timestamp, rgb = _decode_image_message(message)
        tracking_result = self.tracker.track(rgb, timestamp)
        frame = tracking_result.frame
        response: JsonObject = {
            "time": timestamp,
            "frame": serialize_array(frame, 5),
            "hand": tracking_result.hand,
        }
        if self._is_capturing_pictures and not np.isnan(frame).any():
            pixels = _crop_hand(frame * len(rgb), self.tracker.skeleton, rgb)
            response["picture"] = base64.b64encode(pixels.tobytes()).decode()
        if self._spotter:
            response |= _spot_gestures(self._spotter, tracking_result, timestamp)
        return response


async def handle_camera(websocket: WebSocket) -> None:
    await websocket.accept()
    with suppress(WebSocketDisconnect):
        try:
            await _run_session(websocket)
        except (KinelexError, ValidationError) as error:
            await websocket.send_json({"error": str(error)})
            await websocket.close()


async def _run_session(websocket: WebSocket) -> None:
    settings = CameraSettings.model_validate_json(await _receive_message(websocket))
    session = await run_job(websocket, lambda: CameraSession(get_workspace(websocket), settings))
    try:
        await websocket.send_json({"figure": serialize_skeleton(session.tracker.skeleton)})
        while True:
            message = await _receive_message(websocket)
            if isinstance(message, str):
                session.set_sensitivity(CameraSettings.model_validate_json(message).sensitivity)
            else:
                response = await run_in_threadpool(session.process_image, message)
                await websocket.send_text(encode_json(response).decode())
    finally:
        await run_in_threadpool(session.tracker.close)


async def _receive_message(websocket: WebSocket) -> str | bytes:
    message = await websocket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or b""


def _decode_image_message(message: bytes) -> tuple[float, Array]:
    """Return the timestamp in seconds and the RGB image, of shape (height, width, 3)."""
    try:
        with Image.open(io.BytesIO(message[_TIMESTAMP_STRUCT.size :]), formats=["JPEG"]) as image:
            if max(image.size) > MAX_IMAGE_SIDE_PIXELS:
                raise KinelexError(
                    f"A picture may be {MAX_IMAGE_SIDE_PIXELS} pixels wide or high at most."
                )
            return _TIMESTAMP_STRUCT.unpack_from(message)[0], np.asarray(image.convert("RGB"))
    except OSError, ValueError, Image.DecompressionBombError:
        raise KinelexError("The camera sent no readable picture. Start it again.") from None


def _spot_gestures(
    spotter: Spotter, tracking_result: TrackingResult, timestamp: float
) -> JsonObject:
    previous_rejection = spotter.rejected
    matches = spotter.push(tracking_result.frame, timestamp, tracking_result.hand)
    if spotter.rejected and spotter.rejected is not previous_rejection:
        matches.append(spotter.rejected)
    return {"matches": matches, "confidences": spotter.confidences, "held": spotter.held}


def _crop_hand(joints: Array, skeleton: Skeleton, rgb: Array) -> Array:
    """Mask `rgb` along the hand's bones and palm. `joints` is (joint_count, 3), in pixels."""
    image = Image.fromarray(rgb)
    finger_width = FINGER_WIDTH_RATIO * float(compute_radius(joints[:, :2]))
    points = [(float(x), float(y)) for x, y, _ in joints.clip(0, [*image.size, 0])]
    mask = Image.new("L", image.size)
    draw = ImageDraw.Draw(mask)
    for start_joint, end_joint in skeleton.bones:
        draw.line([points[start_joint], points[end_joint]], 255, round(finger_width))
    for point in points:
        draw.circle(point, finger_width / 2 + 1, 255)
    draw.polygon([points[joint] for joint in find_palm_polygons(skeleton)[0]], 255)
    bounding_box = mask.getbbox()
    return extract_hand_picture(image.crop(bounding_box), mask.crop(bounding_box))
