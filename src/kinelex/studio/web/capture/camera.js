// Mirrored webcam preview with a skeleton overlay.
import { drawPose, prepareContext } from "../../../report/web/drawing.js";
import { html, useEffect, useRef, useState } from "../../../report/web/ui.js";
import { Signal } from "../shell/signal.js";
import { isTracked, startTracking } from "./tracking.js";

/** @type {Record<string, string>} */
const CAMERA_ERROR_MESSAGES = {
  NotAllowedError: "The browser may not use the camera. Allow it beside the address bar.",
  NotFoundError: "No camera was found. Plug one in, or draw strokes with the mouse.",
};

/** Persists across screens. The stream is open only while a Camera is mounted. */
const cameraEnabled = new Signal(false);

/**
 * Restarts the tracker when `sessionKey` or `settings.input` changes. Other changes to `settings`
 * are sent to the running tracker.
 * @param {{settings: {input: string}, sessionKey?: string,
 *   onResult: (result: TrackingResult | null) => void,
 *   children?: Children}} props `onResult` receives null when the tracker stops.
 */
export function Camera({ settings, sessionKey, onResult, children }) {
  const video = useRef(/** @type {HTMLVideoElement | null} */ (null));
  const overlay = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const tracker = useRef(/** @type {ReturnType<typeof startTracking> | null} */ (null));
  const listener = useRef(onResult);
  listener.current = onResult;
  const [[state, errorMessage], setState] = useState(/** @type {string[]} */ (["off"]));
  const handleError = (/** @type {string} */ message) => (
    cameraEnabled.set(false),
    setState(["off", message])
  );
  const isEnabled = cameraEnabled.use();
  const stream = useCameraStream(isEnabled, handleError);

  useEffect(() => {
    const videoElement = video.current;
    if (!stream || !videoElement) return;
    let isCurrent = true;
    /** @type {Parameters<typeof startTracking>[2]} */
    const handleResult = (result, skeleton) => {
      if (overlay.current) drawOverlay(overlay.current, videoElement, skeleton, result.frame);
      setState([isTracked(result) ? "seen" : "unseen"]);
      listener.current(result);
    };
    if (videoElement.srcObject !== stream) videoElement.srcObject = stream;
    videoElement.play().then(
      () =>
        isCurrent &&
        (tracker.current = startTracking(videoElement, settings, handleResult, handleError)),
      () => isCurrent && handleError("The camera gives no picture."),
    );
    return () => {
      isCurrent = false;
      tracker.current?.stop();
      setState(([, message]) => ["off", message]);
      listener.current(null);
    };
  }, [stream, settings.input, sessionKey]);
  useEffect(() => void tracker.current?.updateSettings(settings), [JSON.stringify(settings)]);

  const subject = settings.input === "body" ? "Body" : "Hand";
  const statusText = { seen: `${subject} in view`, unseen: `No ${subject.toLowerCase()} in view` }[
    state
  ];
  if (!isEnabled) {
    return html`<div class="stage"><div class="blank">
      <h1>The camera is off</h1>
      <p class=${errorMessage ? "caveat" : "quiet"} role="alert">
        ${errorMessage ?? "Its pictures are tracked on this computer, and go nowhere else."}
      </p>
      <button class="primary" onClick=${() => (setState(["off"]), cameraEnabled.set(true))}>Turn on the camera</button>
    </div></div>`;
  }
  return html`<div class="stage live">
    <video ref=${video} muted playsinline /><canvas ref=${overlay} />
    <span class="chip ${state}" role="status">${statusText ?? "Starting the tracker…"}</span>
    <button class="chip corner" onClick=${() => cameraEnabled.set(false)}>Turn off</button>
    ${children}
  </div>`;
}

/** @param {boolean} isEnabled @param {(message: string) => void} handleError */
function useCameraStream(isEnabled, handleError) {
  const [stream, setStream] = useState(/** @type {MediaStream | null} */ (null));
  useEffect(() => {
    if (!isEnabled) return;
    let isCurrent = true;
    const tracksPromise = navigator.mediaDevices
      .getUserMedia({ video: { width: 640, height: 480 } })
      .then(
        (mediaStream) => {
          mediaStream.getTracks()[0].onended = () => handleError("The camera was disconnected.");
          if (isCurrent) setStream(mediaStream);
          return mediaStream.getTracks();
        },
        ({ name }) => (
          handleError(
            CAMERA_ERROR_MESSAGES[name] ?? "The camera cannot start. Is another program using it?",
          ),
          []
        ),
      );
    return () => {
      isCurrent = false;
      setStream(null);
      tracksPromise.then((tracks) => tracks.forEach((track) => track.stop()));
    };
  }, [isEnabled]);
  return stream;
}

/** Coordinates in `pose` are in units of the image height.
 * @param {HTMLCanvasElement} canvas @param {HTMLVideoElement} video @param {Skeleton} skeleton
 * @param {Point[]} pose */
function drawOverlay(canvas, video, skeleton, pose) {
  const context = prepareContext(canvas);
  const aspect = video.videoWidth / video.videoHeight;
  const { clientWidth, clientHeight } = canvas;
  const height = Math.min(clientHeight, clientWidth / aspect);
  context.translate((clientWidth - height * aspect) / 2, (clientHeight - height) / 2);
  context.scale(height, height);
  drawPose(
    context,
    { ...skeleton, plates: [], bones: skeleton.wires, head: null },
    pose,
    0,
    1.5 / height,
  );
}
