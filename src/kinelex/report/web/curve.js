// Line chart of accuracy against the size k of the best vocabulary.
import { formatPercent } from "./format.js";
import { html } from "./ui.js";

const WIDTH_PX = 760;
const HEIGHT_PX = 150;

/** @param {{curve: Recommendation["curve"], k: number, onSelect?: (k: number) => void}} props */
export function AccuracyCurve({ curve, k, onSelect }) {
  if (curve.length < 2) return html`<p class="hint">With more gestures, a curve appears here.</p>`;
  const minSize = curve[0].k;
  const maxSize = curve[curve.length - 1].k;
  const maxErrorRate = 1 - Math.min(...curve.map((point) => point.accuracy));
  const gridStep = [0.01, 0.02, 0.05, 0.1].find((size) => 4 * size >= maxErrorRate) ?? 0.25;
  const scaleX = (/** @type {number} */ size) =>
    (WIDTH_PX * (size - minSize)) / (maxSize - minSize);
  const scaleY = (/** @type {number} */ fraction) => (HEIGHT_PX * (1 - fraction)) / (4 * gridStep);
  const path = `M${curve.map((point) => [scaleX(point.k), scaleY(point.accuracy)]).join("L")}`;

  const renderGridLine = (/** @type {number} */ fraction) => html`
    <path class="grid" d="M0,${scaleY(fraction)}H${WIDTH_PX}" />
    <text x="-12" y=${scaleY(fraction)} dy="0.35em" text-anchor="end">${formatPercent(fraction)}</text>`;
  const renderPoint = (/** @type {Recommendation["curve"][0]} */ point) => html`
    <g class="point ${point.k === k ? "current" : ""} ${onSelect ? "pickable" : ""}"
      transform="translate(${scaleX(point.k)} 0)" onClick=${() => onSelect?.(point.k)}>
      <rect x="-14" width="28" height=${HEIGHT_PX + 24} />
      <circle cy=${scaleY(point.accuracy)} r="4" />
      <text class="value" y=${scaleY(point.accuracy) - 11}>${formatPercent(point.accuracy, 1)}</text>
      <text y=${HEIGHT_PX + 18}>${point.k}</text>
    </g>`;
  const ariaLabel = curve
    .map((point) => `${point.k} gestures ${formatPercent(point.accuracy)}`)
    .join(", ");

  return html`<svg class="curve" viewBox="-48 -26 ${WIDTH_PX + 72} ${HEIGHT_PX + 68}" role="img"
    aria-label=${ariaLabel}>
    ${[0, 1, 2, 3, 4].map((i) => renderGridLine(1 - i * gridStep))}
    <path class="area" d="${path}V${HEIGHT_PX}H0Z" />
    <path class="line" d=${path} />
    ${curve.map(renderPoint)}
    <text x=${WIDTH_PX / 2} y=${HEIGHT_PX + 38} text-anchor="middle">gestures in the vocabulary</text>
  </svg>`;
}
