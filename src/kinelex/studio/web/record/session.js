// Timed camera recording: a countdown, then cues while frames are collected.
import { useEffect, useRef, useState } from "../../../report/web/ui.js";
import { toCapturedFrame } from "../capture/tracking.js";

/** @typedef {{cut: string, count: number}} RecordingOptions */

const COUNTDOWN_SECONDS = 3;
const MOTION_SECONDS = 2;
const REST_SECONDS = 1;
const BACKGROUND_SECONDS = 30;

const getTimeSeconds = () => performance.now() / 1000;

/** @param {RecordingOptions} plan */
const getDurationSeconds = ({ cut, count }) =>
  ({ poses: Math.max(3, 0.4 * count), repetitions: count * (MOTION_SECONDS + REST_SECONDS) })[
    cut
  ] ?? BACKGROUND_SECONDS;

/** @param {RecordingOptions} plan @param {number} elapsedSeconds */
function getCueText({ cut, count }, elapsedSeconds) {
  if (elapsedSeconds < 0) return String(Math.ceil(-elapsedSeconds));
  if (cut === "poses") return "Hold it, and turn your wrist a little";
  if (cut === "whole") return "Move as usual, with no gesture";
  const repetition = Math.min(
    Math.floor(elapsedSeconds / (MOTION_SECONDS + REST_SECONDS)) + 1,
    count,
  );
  return elapsedSeconds % (MOTION_SECONDS + REST_SECONDS) < MOTION_SECONDS
    ? `Go: ${repetition} of ${count}`
    : "Rest";
}

/** @param {RecordingOptions} options
 * @param {(capturedFrames: CapturedFrame[]) => void} onComplete */
export function useRecordingSession(options, onComplete) {
  const [elapsedSeconds, setElapsedSeconds] = useState(/** @type {number | null} */ (null));
  const session = useRef({
    start: Infinity,
    capturedFrames: /** @type {CapturedFrame[]} */ ([]),
  }).current;
  const isRunning = elapsedSeconds !== null;

  function start() {
    Object.assign(session, { start: getTimeSeconds() + COUNTDOWN_SECONDS, capturedFrames: [] });
    setElapsedSeconds(-COUNTDOWN_SECONDS);
  }

  function stop() {
    const { capturedFrames } = session;
    Object.assign(session, { start: Infinity, capturedFrames: [] });
    setElapsedSeconds(null);
    if (capturedFrames.length) onComplete(capturedFrames);
  }

  useEffect(() => {
    if (!isRunning) return;
    const updateElapsed = () =>
      getTimeSeconds() - session.start < getDurationSeconds(options)
        ? setElapsedSeconds(getTimeSeconds() - session.start)
        : stop();
    const timer = setInterval(() => session.start < Infinity && updateElapsed(), 100);
    return () => clearInterval(timer);
  }, [isRunning]);

  /** A null `result` (tracker stopped) ends the recording and saves its frames.
   * @param {TrackingResult | null} result */
  function collectFrame(result) {
    if (!result) stop();
    else if (result.time >= session.start) session.capturedFrames.push(toCapturedFrame(result));
  }

  const cue = isRunning && {
    text: getCueText(options, elapsedSeconds),
    fraction: elapsedSeconds / getDurationSeconds(options),
  };
  return { cue, start, stop, collectFrame };
}
