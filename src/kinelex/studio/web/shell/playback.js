// Looping playback between `start` and `end`, in seconds.
import { prefersReducedMotion } from "../../../report/web/clip.js";
import { useEffect, useState } from "../../../report/web/ui.js";

/** @param {number} start @param {number} end */
export function usePlayback(start, end) {
  const [time, setTime] = useState(start);
  const [isPlaying, setIsPlaying] = useState(!prefersReducedMotion());
  useEffect(() => {
    if (!isPlaying || end <= start) return;
    let previousTimestamp = performance.now();
    let requestId = requestAnimationFrame(function advanceTime(timestamp) {
      const elapsedSeconds = Math.max(timestamp - previousTimestamp, 0) / 1000;
      setTime((previousTime) =>
        previousTime < start || previousTime + elapsedSeconds > end
          ? start
          : previousTime + elapsedSeconds,
      );
      previousTimestamp = timestamp;
      requestId = requestAnimationFrame(advanceTime);
    });
    return () => cancelAnimationFrame(requestId);
  }, [isPlaying, start, end]);
  const seek = (/** @type {number} */ targetTime) => (setIsPlaying(false), setTime(targetTime));
  const icon = isPlaying ? "pause" : "play";
  const buttonProps = {
    icon,
    label: isPlaying ? "Pause" : "Play",
    onClick: () => setIsPlaying(!isPlaying),
  };
  return { time, seek, buttonProps };
}
