// Table of gestures in descending order of friendliness.
import { formatPercent } from "./format.js";
import { ProgressBar } from "./components.js";
import { html } from "./ui.js";

/** @param {{ranking: RankingRow[], excludedNames?: string[]}} props */
export function RankingTable({ ranking, excludedNames = [] }) {
  const maxFriendliness = ranking[0].friendliness || 1;
  const hasBackground = ranking[0].false_triggers !== null;
  const renderRow = (/** @type {RankingRow} */ row, /** @type {number} */ index) => html`
    <tr class=${excludedNames.includes(row.gesture) ? "faded" : ""}>
      <td class="quiet">${index + 1}</td>
      <th scope="row" title=${row.gesture}>${row.gesture}</th>
      <td class="wide" title=${row.friendliness.toFixed(2)}>
        <${ProgressBar} fraction=${row.friendliness / maxFriendliness} />
      </td>
      <td>${row.tested ? formatPercent(row.accuracy) : "untested"}</td>
      <td>${row.class_score.toFixed(2)}</td>
      ${hasBackground && html`<td>${row.false_triggers?.toFixed(1)}</td>`}
    </tr>`;
  return html`<div class="ranking" tabindex="0" role="group" aria-label="Ranking table">
    <table>
      <thead>
        <tr>
          <td />
          <th>Gesture</th>
          <th class="wide" title="Accuracy divided by conflict">Friendliness</th>
          <th>Accuracy</th>
          <th title="The mean conflict with the other gestures">Conflict</th>
          ${hasBackground && html`<th title="False triggers per minute of background">False/min</th>`}
        </tr>
      </thead>
      <tbody>${ranking.map(renderRow)}</tbody>
    </table>
  </div>`;
}
