// Take player with rotation, scrubbing and trimming.
import { ClipView } from "../../../report/web/clip.js";
import { isValidPoint } from "../../../report/web/drawing.js";
import { clamp } from "../../../report/web/format.js";
import { html, useEffect, useState } from "../../../report/web/ui.js";
import { RangeSlider } from "../shell/controls.js";
import { IconButton } from "../shell/icons.js";
import { usePlayback } from "../shell/playback.js";

/** @type {Record<string, NumberPair>} */
const KEY_OFFSETS_PX = {
  ArrowLeft: [-15, 0],
  ArrowRight: [15, 0],
  ArrowUp: [0, -15],
  ArrowDown: [0, 15],
};

/** @param {{take: TakeEntry, onTrim: (trim: NumberPair) => void}} props */
export function TakePlayer({ take: { clip, trim, frames: frameCount }, onTrim }) {
  const { times, numbers: frameNumbers = [0] } = clip;
  const lastIndex = times.length - 1;
  const [trimStart, trimEnd] = trim ?? [0, frameCount];
  const savedRange = [
    frameNumbers.findLastIndex((frameNumber) => frameNumber <= trimStart),
    frameNumbers.findLastIndex((frameNumber) => frameNumber < trimEnd),
  ];
  const [range, setRange] = useState(savedRange);
  useEffect(() => setRange(savedRange), [trimStart, trimEnd]);
  const { time, seek, buttonProps } = usePlayback(times[range[0]], times[range[1]]);
  const frameIndex = Math.max(
    times.findLastIndex((timestamp) => timestamp <= time),
    0,
  );

  return html`
    <${OrbitView} clip=${clip} frameIndex=${frameIndex} />
    ${
      lastIndex > 0 &&
      html`<div class="timeline">
      <${IconButton} ...${buttonProps} />
      <input type="range" aria-label="Frame" max=${lastIndex} value=${frameIndex}
        onInput=${(event) => seek(times[event.target.value])} />
      <span class="hint">${times[frameIndex].toFixed(1)} of ${times[lastIndex].toFixed(1)} s</span>
      <span class="hint">Trim</span>
      <${RangeSlider} label="Trim" bounds=${[0, lastIndex]} range=${range}
        onInput=${/** @type {(range: NumberPair, thumbIndex: number) => void} */ ((newRange, thumbIndex) => (setRange(newRange), seek(times[newRange[thumbIndex]])))}
        onChange=${([start, end]) => onTrim([frameNumbers[start], frameNumbers[end] + 1])} />
      <span class="hint">${range.map((index) => times[index].toFixed(1)).join(" to ")} s</span>
    </div>`
    }`;
}

/** @param {{clip: Clip, frameIndex: number}} props */
function OrbitView({ clip, frameIndex }) {
  const [[yaw, pitch], setRotation] = useState([0, 0]);
  const isUntracked = clip.frames[frameIndex]?.some(isValidPoint) === false;
  const view = html`<${ClipView} label="The take" ...${{ clip, frameIndex, yaw, pitch }} />
    ${isUntracked && html`<span class="badge warn">Nothing is tracked in this frame</span>`}`;
  if (!clip.solid) return html`<div class="turntable">${view}</div>`;
  const rotateView = (/** @type {number[]} */ [deltaX, deltaY]) =>
    setRotation(([previousYaw, previousPitch]) => [
      previousYaw + deltaX / 100,
      clamp(previousPitch + deltaY / 100, -1.5, 1.5),
    ]);

  /** @param {KeyboardEvent} event */
  function handleKeyDown(event) {
    if (!KEY_OFFSETS_PX[event.key]) return;
    event.preventDefault();
    rotateView(KEY_OFFSETS_PX[event.key]);
  }

  return html`<div class="turntable solid" tabindex="0" role="application"
    aria-label="The take in 3-D. Turn it with the arrow keys." onKeyDown=${handleKeyDown}
    onPointerDown=${(event) => event.currentTarget.setPointerCapture(event.pointerId)}
    onPointerMove=${(event) => event.buttons && rotateView([event.movementX, event.movementY])}
    onDblClick=${() => setRotation([0, 0])}>
    ${view}<span class="hint">Drag to turn</span>
  </div>`;
}
