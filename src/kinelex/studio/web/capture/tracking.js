// Streams video frames to the server's tracker, with one frame in flight at a time.
import { isValidPoint } from "../../../report/web/drawing.js";
import { buildApiUrl, activeJobs } from "../shell/api.js";

const MAX_IMAGE_SIZE_PX = 640;
const MIN_FRAME_INTERVAL_MS = 1000 / 30;

/**
 * @param {HTMLVideoElement} video @param {object} settings
 * @param {(result: TrackingResult, skeleton: Skeleton) => void} onResult
 * @param {(message: string) => void} onError
 */
export function startTracking(video, settings, onResult, onError) {
  const jobId = crypto.randomUUID();
  const socket = new WebSocket(`ws://${location.host}${buildApiUrl("camera", jobId)}`);
  const canvas = document.createElement("canvas");
  /** @type {Skeleton} */
  let skeleton;
  let sentAtMs = 0;

  /** @param {string | Blob} message */
  const sendMessage = (message) => socket.readyState === WebSocket.OPEN && socket.send(message);

  function sendFrame() {
    sentAtMs = performance.now();
    const scale = Math.min(1, MAX_IMAGE_SIZE_PX / Math.max(video.videoWidth, video.videoHeight));
    Object.assign(canvas, { width: video.videoWidth * scale, height: video.videoHeight * scale });
    canvas.getContext("2d")?.drawImage(video, 0, 0, canvas.width, canvas.height);
    // `toBlob` runs in idle time, which live video can delay by a second.
    const base64 = canvas.toDataURL("image/jpeg", 0.85).split(",")[1];
    const jpeg = Uint8Array.fromBase64(base64);
    sendMessage(new Blob([Float64Array.of(sentAtMs / 1000), jpeg]));
  }

  function stop() {
    activeJobs.delete(jobId);
    socket.onmessage = socket.onclose = null;
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }

  const handleError = (/** @type {string} */ message) => (stop(), onError(message));
  activeJobs.set(jobId, () => handleError("Cancelled."));
  socket.onopen = () => sendMessage(JSON.stringify(settings));
  socket.onclose = () =>
    handleError("The tracker has stopped. Check that the studio is still running.");
  socket.onmessage = ({ data }) => {
    const response = JSON.parse(data);
    if (response.error) return handleError(response.error);
    activeJobs.delete(jobId);
    setTimeout(sendFrame, sentAtMs + MIN_FRAME_INTERVAL_MS - performance.now());
    if (response.figure) skeleton = response.figure;
    else onResult(response, skeleton);
  };
  return {
    stop,
    updateSettings: (/** @type {object} */ newSettings) => sendMessage(JSON.stringify(newSettings)),
  };
}

/** @param {CapturedFrame} capturedFrame */
export const isTracked = ({ frame }) => frame.some(isValidPoint);

/** Drops the recognition fields. @param {TrackingResult} result @returns {CapturedFrame} */
export const toCapturedFrame = ({ time, frame, hand, picture }) => ({ time, frame, hand, picture });
