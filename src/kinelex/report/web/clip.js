// Renders a take as an image, a static pose, or an animation that loops while it is visible.
import { drawClip, prepareContext } from "./drawing.js";
import { clamp } from "./format.js";
import { html, useEffect, useRef } from "./ui.js";

const REDRAW_INTERVAL_MS = 50; // throttled, because a gallery may animate dozens of clips
const LOOP_PAUSE_SECONDS = 0.5;

export const prefersReducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** @param {{clip: Clip, label?: string} & ViewOptions} props
 *   Autoplays if `frameIndex` is omitted. */
export function ClipView({ clip, label = "", ...viewOptions }) {
  if (clip.picture) return html`<img class="clip picture" src=${clip.picture} alt=${label} />`;
  return html`<${ClipCanvas} clip=${clip} label=${label} viewOptions=${viewOptions} />`;
}

/** @param {{clip: Clip, label: string, viewOptions: ViewOptions}} props */
function ClipCanvas({ clip, label, viewOptions }) {
  const canvas = useRef(/** @type {HTMLCanvasElement} */ (/** @type {unknown} */ (null)));
  const redraw = useRef(() => {});
  // Cached from ResizeObserver: reading the size of each canvas would force a layout per canvas.
  const canvasSize = useRef({ width: 0, height: 0 });
  const isLooping =
    viewOptions.frameIndex === undefined && clip.frames.length > 1 && !prefersReducedMotion();

  useEffect(() => {
    redraw.current = () => {
      const frameIndex =
        viewOptions.frameIndex ??
        (isLooping ? getLoopFrameIndex(clip) : (clip.frames.length - 1) / 2);
      if (canvas.current)
        drawCanvas(canvas.current, canvasSize.current, clip, { ...viewOptions, frameIndex });
    };
    redraw.current();
  }, [clip, viewOptions.frameIndex, viewOptions.yaw, viewOptions.pitch, viewOptions.emphasis]);

  useEffect(() => {
    let isVisible = false;
    const visibilityObserver = new IntersectionObserver(
      (entries) => (isVisible = !!entries.at(-1)?.isIntersecting),
    );
    const resizeObserver = new ResizeObserver(([{ contentRect }]) => {
      canvasSize.current = contentRect;
      redraw.current();
    });
    for (const observer of [visibilityObserver, resizeObserver]) observer.observe(canvas.current);
    const timer = isLooping
      ? setInterval(() => isVisible && redraw.current(), REDRAW_INTERVAL_MS)
      : undefined;
    return () => {
      for (const observer of [visibilityObserver, resizeObserver]) observer.disconnect();
      clearInterval(timer);
    };
  }, [isLooping]);

  return html`<canvas class="clip" ref=${canvas} role="img" aria-label=${label}
    aria-hidden=${!label} />`;
}

/** @param {Clip} clip */
function getLoopFrameIndex({ times, frames }) {
  const duration = clamp(times[times.length - 1], 0.8, 4);
  const fraction = ((performance.now() / 1000) % (duration + LOOP_PAUSE_SECONDS)) / duration;
  return Math.min(fraction, 1) * (frames.length - 1);
}

/** @param {HTMLCanvasElement} canvas @param {{width: number, height: number}} canvasSize
 * @param {Clip} clip @param {ViewOptions} viewOptions */
function drawCanvas(canvas, { width, height }, clip, viewOptions) {
  if (!width || !height) return;
  const context = prepareContext(canvas, width, height);
  const scale = 0.39 * Math.min(width, height);
  context.translate(width / 2, height / 2);
  context.scale(scale, scale);
  drawClip(context, clip, viewOptions, clamp(scale / 70, 0.8, 1.6) / scale);
  if (clip.form === "body") fadeBottomEdge(context, width / 2 / scale, height / 2 / scale);
}

/** Fades out legs that extend past the canvas.
 * @param {CanvasRenderingContext2D} context @param {number} right @param {number} bottom */
function fadeBottomEdge(context, right, bottom) {
  const gradient = context.createLinearGradient(0, 1.05, 0, bottom);
  gradient.addColorStop(0, "transparent");
  gradient.addColorStop(1, "black");
  Object.assign(context, { fillStyle: gradient, globalCompositeOperation: "destination-out" });
  context.fillRect(-right, 1.05, 2 * right, bottom);
  context.globalCompositeOperation = "source-over";
}
