// Radar chart of a vocabulary's five barometers, with an optional baseline.
import { html } from "./ui.js";

/** @type {[keyof Barometers, string, string][]} */
const AXES = [
  ["total", "Total", "The geometric mean of the others"],
  ["number", "Number", "The share of all gestures that is chosen"],
  ["variation", "Variation", "The share of the recorded wrist range that is allowed"],
  ["separation", "Separation", "How far apart the gestures are, for their spread"],
  ["accuracy", "Accuracy", "The share of held-out takes that is recognised"],
];
const RADIUS_PX = 80;

/** @param {number} axis @param {number} fraction */
function getAxisPoint(axis, fraction) {
  const angle = (2 * Math.PI * axis) / AXES.length;
  return [RADIUS_PX * fraction * Math.sin(angle), -RADIUS_PX * fraction * Math.cos(angle)];
}

/** A null value contributes no vertex. @param {(number | null)[]} fractions */
const buildPolygonPath = (fractions) =>
  `M${fractions.flatMap((fraction, axis) => (fraction === null ? [] : [getAxisPoint(axis, fraction)])).join("L")}Z`;

/** @param {Barometers} barometers */
const getAxisValues = (barometers) => AXES.map(([key]) => barometers[key]);

/** @param {number | null} fraction */
const formatScore = (fraction) => (fraction === null ? "unknown" : Math.round(100 * fraction));

/** @param {{current: Barometers, baseline?: Barometers | null, legendLabels: string[]}} props */
export function RadarChart({ current, baseline, legendLabels }) {
  const ariaLabel = AXES.map(([key, title]) => `${title} ${formatScore(current[key])}`).join(", ");
  return html`<figure class="radar">
    <svg viewBox="-150 -118 300 224" role="img" aria-label="Barometers: ${ariaLabel}">
      ${[1, 0.75, 0.5, 0.25].map((radius) => html`<path class="grid" d=${buildPolygonPath(AXES.map(() => radius))} />`)}
      ${AXES.map((_, axis) => html`<path class="grid" d="M0,0L${getAxisPoint(axis, 1)}" />`)}
      ${baseline && html`<path class="before" d=${buildPolygonPath(getAxisValues(baseline))} />`}
      <path class="now" d=${buildPolygonPath(getAxisValues(current))} />
      ${AXES.map((_, axis) => html`<${AxisLabel} axis=${axis} current=${current} baseline=${baseline} />`)}
    </svg>
    <figcaption class="legend">
      <span class="key now">${legendLabels[0]}</span>
      ${baseline && html`<span class="key before">${legendLabels[1]}</span>`}
    </figcaption>
  </figure>`;
}

/** @param {{axis: number, current: Barometers, baseline?: Barometers | null}} props */
function AxisLabel({ axis, current, baseline }) {
  const [key, title, description] = AXES[axis];
  const [x, y] = getAxisPoint(axis, [1.3, 1.42, 1.26, 1.26, 1.42][axis]);
  const change = baseline
    ? Number(formatScore(current[key])) - Number(formatScore(baseline[key]))
    : 0;
  return html`<g transform="translate(${x} ${y})" text-anchor="middle">
    <title>${description}</title>
    <text>${title}</text>
    <text y="15" class=${current[key] === null ? "" : "value"}>
      ${formatScore(current[key])}
      ${
        !!change &&
        html`<tspan dx="4" class=${change > 0 ? "up" : "down"}>
        ${change > 0 ? "+" : "−"}${Math.abs(change)}
      </tspan>`
      }
    </text>
  </g>`;
}
