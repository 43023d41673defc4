// Entry point of the HTML report.
import { ClipView } from "./clip.js";
import { AccuracyCurve } from "./curve.js";
import {
  formatCount,
  getExampleClip,
  formatInterval,
  getGestureNames,
  formatPercent,
} from "./format.js";
import { ConflictMap, ConfusionMatrix } from "./matrix.js";
import { PairSummary } from "./pair.js";
import { insertWordBreaks, Caveat, Logo, Panel, SimulationBadge } from "./components.js";
import { RadarChart } from "./radar.js";
import { RankingTable } from "./ranking.js";
import { html, render, useState } from "./ui.js";

/** @param {ReportData} reportData */
function Report(reportData) {
  const { title, overview, advice: recommendation, suspects } = reportData;
  const excludedNames = getGestureNames(overview).filter(
    (name) => recommendation && !recommendation.gestures.includes(name),
  );
  const conflictHint =
    recommendation && !excludedNames.length
      ? "None of them has to go. To gain more, redesign one of a pair that is mixed up."
      : "Where a pair is mixed up, use one of the two, or redesign one.";
  const suspectCounts = Object.entries(suspects).map(([reason, count]) => `${count} ${reason}`);
  return html`<main class="report">
    <header><${Logo} /><span class="quiet">${title}</span><${SimulationBadge} ...${overview} /></header>
    <${Conclusion} ...${reportData} />
    <${Panel} title=${recommendation ? "The vocabulary" : "The gestures"}>
      <${Gallery} overview=${overview} names=${recommendation?.gestures ?? getGestureNames(overview)} />
      ${
        excludedNames.length > 0 &&
        html`<h2>Left out</h2><${Gallery} overview=${overview} names=${excludedNames} isSmall />`
      }
    <//>
    <${Panel} title="Worst conflicts" hint=${conflictHint}>
      <ul class="pairs">
        ${overview.pairs.slice(0, 6).map((pair) => html`<li><${PairSummary} ...${{ overview, pair }} /></li>`)}
      </ul>
    <//>
    ${
      recommendation &&
      html`<${Panel} title="Accuracy against size"
      hint="A quick estimate for the best vocabulary of each size, without training again.">
      <${AccuracyCurve} curve=${recommendation.curve} k=${recommendation.gestures.length} />
    <//>`
    }
    <${HeatmapPanels} overview=${overview} />
    <${Panel} title="Ranking" hint="Friendliness is a gesture's accuracy over its mean conflict.">
      <${RankingTable} ranking=${overview.ranking} excludedNames=${excludedNames} />
    <//>
    <footer class="hint">
      <p>
        ${`From ${formatCount(overview.takes, "take")} by ${formatCount(overview.people, "person", "people")},
        with the method “${overview.method}”. A conflict is the spread of two gestures' takes over
        the distance between the gestures.`}
      </p>
      ${suspectCounts.length > 0 && html`<p>Suspect takes, which the studio shows: ${suspectCounts.join(", ")}.</p>`}
    </footer>
  </main>`;
}

/** @param {ReportData} reportData */
function Conclusion({ overview, advice: recommendation, barometers, target }) {
  const gestureCount = overview.gestures.length;
  const estimate = recommendation ?? overview;
  const isSubset = recommendation && recommendation.gestures.length < gestureCount;
  const headline = !recommendation
    ? `No vocabulary of these gestures reaches ${formatPercent(target ?? 1)} yet.`
    : isSubset
      ? `Use ${recommendation.gestures.length} of these ${gestureCount} gestures.`
      : `Use all ${gestureCount} gestures.`;
  const [worstPair] = overview.pairs;
  return html`<section class="conclusion">
    <div>
      <h1>${headline}</h1>
      <p class="lead">
        Expect <strong>${formatPercent(estimate.accuracy, 1)}</strong> accuracy ${estimate.meaning}
        ${isSubset ? `, where all ${gestureCount} give ${formatPercent(overview.accuracy, 1)}. ` : ". "}
        The most alike are <strong>${worstPair.first}</strong> and <strong>${worstPair.second}</strong>.
      </p>
      <p class="hint">${formatInterval(estimate.interval)}.</p>
      <${Caveat} text=${estimate.caveat} />
      <${Caveat} text=${overview.simulated ? "Simulated takes say what to try. Record people before you rely on these figures." : null} />
    </div>
    <${RadarChart} current=${barometers ?? overview.barometers} baseline=${isSubset ? overview.barometers : null}
      legendLabels=${[isSubset ? "Recommended" : "All gestures", "All gestures"]} />
  </section>`;
}

/** @param {{overview: Overview, names: string[], isSmall?: boolean}} props */
const Gallery = ({
  overview,
  names,
  isSmall,
}) => html`<ul class="examples ${isSmall ? "small" : ""}">
  ${names.map((name) => html`<li><${ClipView} clip=${getExampleClip(overview, name)} />${insertWordBreaks(name)}</li>`)}
</ul>`;

/** @param {{overview: Overview}} props */
function HeatmapPanels({ overview }) {
  const [selectedNames, setSelectedNames] = useState(/** @type {string[]} */ ([]));
  const selectNames = (/** @type {string[]} */ ...names) => setSelectedNames([...new Set(names)]);
  return html`<div class="halves">
    <${Panel} title="Conflict map" hint="Click a cell to see the two gestures.">
      <${ConflictMap} overview=${overview} onSelect=${selectNames} />
    <//>
    <${Panel} title="Confusion matrix" hint="Rows were performed, and columns were recognised.">
      <${ConfusionMatrix} overview=${overview} onSelect=${selectNames} />
    <//>
    ${
      selectedNames.length > 0 &&
      html`<aside class="panel peek" aria-label="Picked gestures">
      <${Gallery} overview=${overview} names=${selectedNames} />
      <button onClick=${() => selectNames()}>Close</button>
    </aside>`
    }
  </div>`;
}

const reportData = JSON.parse(document.getElementById("findings")?.textContent ?? "");
render(html`<${Report} ...${reportData} />`, document.body);
