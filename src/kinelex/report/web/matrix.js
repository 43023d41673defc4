// Gesture-by-gesture heatmaps with pointer and keyboard navigation.
import { clamp, formatCount, getGestureNames } from "./format.js";
import { html, useMemo, useState } from "./ui.js";

const MAX_ROW_COUNT = 60;
const MIN_SATURATION_CONFLICT = 3; // keeps low conflicts from saturating the color scale
const MAX_GRID_SIZE_PX = 440;
const MAX_LABEL_LENGTH = 16;
/** @type {Record<string, NumberPair>} */
const KEY_OFFSETS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {{overview: Overview, excludedNames?: string[], onSelect: PairHandler}} props */
export function ConflictMap({ overview, excludedNames, onSelect }) {
  const { conflicts } = overview;
  const names = getGestureNames(overview);
  const intensities = useMemo(() => {
    const sorted = conflicts.flatMap((row, i) => row.slice(0, i)).sort((a, b) => a - b);
    const [low, high] = [0, 0.995].map((fraction) => sorted[Math.floor(fraction * sorted.length)]);
    const normalizeConflict = (/** @type {number} */ value) =>
      clamp((value - low) / (Math.max(high, MIN_SATURATION_CONFLICT) - low || 1), 0, 1);
    return conflicts.map((row, i) =>
      row.map((value, j) => (i === j ? 0 : 0.03 + normalizeConflict(value) ** 1.5)),
    );
  }, [overview]);
  /** @type {(i: number, j: number) => string} */
  const describeCell = (i, j) =>
    i === j ? names[i] : `${names[i]} and ${names[j]}: conflict ${conflicts[i][j].toFixed(2)}`;
  return html`<${Heatmap} label="Conflict map" legendLabels=${["Distinct", "Alike"]}
    ...${{ names, intensities, describeCell, excludedNames }}
    onSelect=${/** @type {PairHandler} */ ((a, b) => a !== b && onSelect(a, b))} />`;
}

/** @param {{overview: Overview, onSelect: PairHandler}} props */
export function ConfusionMatrix({ overview, onSelect }) {
  const { confusion } = overview;
  const names = getGestureNames(overview);
  const intensities = useMemo(
    () =>
      confusion.map((row) => {
        const total = row.reduce((sum, count) => sum + count) || 1;
        return row.map((count) => Math.sqrt(count / total));
      }),
    [overview],
  );
  /** @type {(i: number, j: number) => string} */
  const describeCell = (i, j) =>
    `${formatCount(confusion[i][j], "take")} of ${names[i]} ` +
    (i === j ? "recognised" : `taken for ${names[j]}`);
  return html`<${Heatmap} label="Confusion matrix" legendLabels=${["None", "All"]}
    counts=${confusion} ...${{ names, intensities, describeCell, onSelect }} />`;
}

/**
 * @param {{label: string, names: string[], intensities: number[][], legendLabels: string[],
 *   counts?: number[][],
 *   excludedNames?: string[], describeCell: (i: number, j: number) => string,
 *   onSelect: PairHandler}} props
 */
function Heatmap({
  label,
  names,
  intensities,
  legendLabels,
  counts,
  excludedNames = [],
  describeCell,
  onSelect,
}) {
  const [activeCell, setActiveCell] = useState(/** @type {NumberPair | null} */ (null));
  const visibleIndices = useMemo(() => selectVisibleIndices(intensities), [intensities]);
  const cellSize = Math.min(MAX_GRID_SIZE_PX / visibleIndices.length, 56);
  const gridSize = cellSize * visibleIndices.length;
  const fontSize = Math.min(0.88 * cellSize, 14);
  const labelWidth =
    0.6 * fontSize * Math.min(Math.max(...names.map((name) => name.length)), MAX_LABEL_LENGTH);
  const margin = 14 + labelWidth;
  const hasShortLabels = labelWidth < 0.9 * cellSize;
  const grid = useMemo(
    () => renderCells(visibleIndices, intensities, cellSize, counts),
    [intensities],
  );
  const cursor = activeCell?.every((position) => position < visibleIndices.length)
    ? activeCell
    : null;
  const clampCell = (/** @type {number[]} */ coordinates) =>
    /** @type {NumberPair} */ (
      coordinates.map((position) => clamp(Math.floor(position), 0, visibleIndices.length - 1))
    );
  const selectCell = (/** @type {NumberPair} */ [i, j]) =>
    onSelect(names[visibleIndices[i]], names[visibleIndices[j]]);

  /** @param {PointerEvent & {currentTarget: Element}} event */
  function getCellAtPointer({ clientX, clientY, currentTarget }) {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    return clampCell(
      [clientY - top, clientX - left].map((px) => (px / width) * visibleIndices.length),
    );
  }

  /** @param {KeyboardEvent} event */
  function handleKeyDown(event) {
    const offset = KEY_OFFSETS[event.key];
    const origin = cursor ?? [0, 0];
    if (offset) setActiveCell(clampCell([origin[0] + offset[0], origin[1] + offset[1]]));
    else if (event.key === "Enter" && cursor) selectCell(cursor);
    else return;
    event.preventDefault();
  }

  const renderAxisLabel = (/** @type {number} */ position, /** @type {number} */ axis) => html`
    <text class=${cursor?.[axis] === position ? "value" : ""} font-size=${fontSize} dy="0.35em"
      transform=${axis ? `translate(${(position + 0.5) * cellSize} -8) rotate(${hasShortLabels ? 0 : -90})` : `translate(-5 ${(position + 0.5) * cellSize})`}
      text-anchor=${axis ? (hasShortLabels ? "middle" : "start") : "end"}>${truncateLabel(names[visibleIndices[position]])}</text>`;
  const renderExclusionOverlay = (/** @type {number} */ position) => html`<path class="veil"
    d="M0,${position * cellSize}h${gridSize}v${cellSize}H0ZM${position * cellSize},0v${gridSize}h${cellSize}V0Z" />`;
  const defaultCaption =
    visibleIndices.length < names.length
      ? `The ${visibleIndices.length} most troubled gestures`
      : "";

  return html`<figure class="matrix">
    <svg viewBox="${-margin} ${-margin} ${gridSize + margin + 2} ${gridSize + margin + 2}" tabindex="0"
      style=${{ maxWidth: `${gridSize + margin}px` }} role="application"
      aria-label="${label}. Move with the arrow keys, and press Enter to see a pair."
      onKeyDown=${handleKeyDown} onBlur=${() => setActiveCell(null)}>
      ${grid}
      ${visibleIndices.map((gestureIndex, position) => excludedNames.includes(names[gestureIndex]) && renderExclusionOverlay(position))}
      ${visibleIndices.map((_, position) => [renderAxisLabel(position, 0), renderAxisLabel(position, 1)])}
      ${
        cursor &&
        html`<rect class="cursor" x=${cursor[1] * cellSize} y=${cursor[0] * cellSize} width=${cellSize}
        height=${cellSize} rx="2" />`
      }
      <rect class="target" width=${gridSize} height=${gridSize} onClick=${(event) => selectCell(getCellAtPointer(event))}
        onPointerMove=${(event) => setActiveCell(getCellAtPointer(event))}
        onPointerLeave=${() => setActiveCell(null)} />
    </svg>
    <figcaption class="legend spread">
      <span role="status">${cursor ? describeCell(visibleIndices[cursor[0]], visibleIndices[cursor[1]]) : defaultCaption}</span>
      <span class="scale">${legendLabels[0]}<i />${legendLabels[1]}</span>
    </figcaption>
  </figure>`;
}

/** Returns the sorted indices of the MAX_ROW_COUNT rows with the largest off-diagonal values.
 * @param {number[][]} intensities */
function selectVisibleIndices(intensities) {
  const rowMaxima = intensities.map((row, i) => Math.max(...row.filter((_, j) => j !== i)));
  const indices = [...intensities.keys()]
    .sort((a, b) => rowMaxima[b] - rowMaxima[a])
    .slice(0, MAX_ROW_COUNT);
  return indices.sort((a, b) => a - b);
}

/** @param {number[]} visibleIndices @param {number[][]} intensities @param {number} cellSize
 * @param {number[][]} [counts] */
function renderCells(visibleIndices, intensities, cellSize, counts) {
  const gap = Math.min(cellSize / 12, 2);
  const cells = visibleIndices.flatMap((i, row) =>
    visibleIndices.map((j, column) => {
      const x = column * cellSize;
      const y = row * cellSize;
      const intensity = Math.min(intensities[i][j], 1);
      const colorVariable = counts && i === j ? "--accent" : "--heat";
      const fill = `color-mix(in oklab, var(${colorVariable}) ${100 * intensity}%, var(--well))`;
      return html`
        <rect x=${x + gap / 2} y=${y + gap / 2} width=${cellSize - gap} height=${cellSize - gap}
          rx=${1.5 * gap} style=${{ fill }} />
        ${
          cellSize > 19 &&
          !!counts?.[i][j] &&
          html`<text class=${intensity > 0.7 ? "count on-colour" : "count"} x=${x + cellSize / 2}
          y=${y + cellSize / 2} dy="0.35em" font-size=${Math.min(0.42 * cellSize, 12)}>${counts[i][j]}</text>`
        }`;
    }),
  );
  return html`<g>${cells}</g>`;
}

/** @param {string} name */
const truncateLabel = (name) =>
  name.length > MAX_LABEL_LENGTH ? `${name.slice(0, MAX_LABEL_LENGTH - 1)}…` : name;
