// Drawing pad for mouse, stylus, touch and arrow-key strokes.
import { drawPolyline, prepareContext } from "../../../report/web/drawing.js";
import { html, useRef, useState } from "../../../report/web/ui.js";

const MIN_STROKE_EXTENT_PX = 12; // anything smaller is treated as a click
/** @type {Record<string, NumberPair>} */
const KEY_OFFSETS_PX = {
  ArrowLeft: [-16, 0],
  ArrowRight: [16, 0],
  ArrowUp: [0, -16],
  ArrowDown: [0, 16],
};

/** @param {{prompt: string, onStroke: (capturedFrames: CapturedFrame[]) => void,
 *   children?: Children}} props */
export function DrawingPad({ prompt, onStroke, children }) {
  const canvas = useRef(/** @type {HTMLCanvasElement} */ (/** @type {unknown} */ (null)));
  const stroke = useRef(/** @type {CapturedFrame[]} */ ([]));
  const [isEmpty, setIsEmpty] = useState(true);
  const getPoints = () => stroke.current.map(({ frame }) => frame[0]);

  /** @param {number[]} point */
  function appendPoint(point) {
    stroke.current.push({ time: performance.now() / 1000, frame: [point] });
    const context = prepareContext(canvas.current);
    drawPolyline(context, getPoints(), 6, "#5c7cfa");
    drawPolyline(context, getPoints().slice(0, 1), 14, "#f08c1e");
    setIsEmpty(false);
  }

  function finishStroke() {
    const [[x, y] = [], ...rest] = getPoints();
    if (rest.some(([a, b]) => Math.hypot(a - x, b - y) > MIN_STROKE_EXTENT_PX))
      onStroke(stroke.current);
    stroke.current = [];
  }

  /** @param {PointerEvent} event */
  function handlePointerDown(event) {
    if (event.button || !event.isPrimary) return;
    canvas.current.setPointerCapture(event.pointerId);
    stroke.current = [];
    appendPoint([event.offsetX, event.offsetY]);
  }

  /** @param {PointerEvent} event */
  function handlePointerMove(event) {
    if (canvas.current.hasPointerCapture(event.pointerId) && event.isPrimary) {
      appendPoint([event.offsetX, event.offsetY]);
    }
  }

  /** @param {KeyboardEvent} event */
  function handleKeyDown(event) {
    if (event.key === "Enter") finishStroke();
    const offset = KEY_OFFSETS_PX[event.key];
    if (!offset) return;
    event.preventDefault();
    if (!stroke.current.length)
      appendPoint([canvas.current.clientWidth / 2, canvas.current.clientHeight / 2]);
    appendPoint(getPoints()[stroke.current.length - 1].map((value, axis) => value + offset[axis]));
  }

  return html`<div class="stage pad">
    <canvas ref=${canvas} tabindex="0" role="application" onKeyDown=${handleKeyDown}
      aria-label="Drawing pad. The arrow keys draw, and Enter ends the stroke."
      onPointerDown=${handlePointerDown} onPointerMove=${handlePointerMove} onPointerUp=${finishStroke} />
    <p class=${isEmpty ? "prompt" : "chip"}>${prompt}</p>
    ${children}
  </div>`;
}
