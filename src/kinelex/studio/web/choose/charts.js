// Charts below the gallery: conflict map, ranking and accuracy curve.
import { AccuracyCurve } from "../../../report/web/curve.js";
import { ConflictMap } from "../../../report/web/matrix.js";
import { Panel } from "../../../report/web/components.js";
import { RankingTable } from "../../../report/web/ranking.js";
import { html } from "../../../report/web/ui.js";
import { navigateTo, buildLink } from "../shell/route.js";

/** @type {PairHandler} */
const openComparison = (first, second) => navigateTo(buildLink("compare", { first, second }));

/** @param {{overview: Overview, choices: Choices, selectedNames: string[],
 *   suggestion: import("./suggestion.js").Suggestion}} props */
export const AnalysisCharts = ({ overview, choices, selectedNames, suggestion }) => html`
    <div class="halves">
      <${Panel} title="Conflict map" hint="Click a cell to see why two gestures collide.">
        <${ConflictMap} overview=${overview} excludedNames=${choices.excluded} onSelect=${openComparison} />
      <//>
      <${Panel} title="Ranking" class="fitted" hint="Friendliness is accuracy over mean conflict.">
        <${RankingTable} ranking=${overview.ranking} excludedNames=${choices.excluded} />
      <//>
    </div>
    <${Panel} title="Accuracy against size"
      hint="A quick estimate for the best vocabulary of each size. Click a point to take it.">
      ${
        suggestion.recommendation
          ? html`<${AccuracyCurve} curve=${suggestion.recommendation.curve} k=${selectedNames.length} onSelect=${suggestion.applySuggestion} />`
          : html`<button disabled=${suggestion.estimateQuery.isPending} onClick=${suggestion.computeCurve}>Work out the curve</button>`
      }
    <//>`;
