// Example clips and statistics of a pair of conflicting gestures.
import { ClipView } from "./clip.js";
import { getExampleClip, formatPercent } from "./format.js";
import { insertWordBreaks } from "./components.js";
import { html } from "./ui.js";

/** @param {{overview: Overview, pair: ConflictPair}} props */
export const PairSummary = ({ overview, pair }) => html`
  <span class="twins">
    <${ClipView} clip=${getExampleClip(overview, pair.first)} />
    <${ClipView} clip=${getExampleClip(overview, pair.second)} />
  </span>
  <span class="words">
    <strong>${insertWordBreaks(pair.first)} <span class="quiet">and</span> ${insertWordBreaks(pair.second)}</strong>
    <span class="hint">
      ${pair.mixed_up ? formatPercent(pair.mixed_up) : "never"} mixed up · conflict ${pair.conflict.toFixed(1)}
    </span>
  </span>`;
