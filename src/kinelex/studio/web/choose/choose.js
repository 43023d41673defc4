// Choose screen: vocabulary selection with live barometers.
import { formatCount, getGestureNames } from "../../../report/web/format.js";
import { html, useState } from "../../../report/web/ui.js";
import { showError, downloadFile, useQuery } from "../shell/api.js";
import { Icon } from "../shell/icons.js";
import { getProjectTitle } from "../shell/workspace.js";
import { GestureCard } from "./card.js";
import { AnalysisCharts } from "./charts.js";
import { ConstraintControls } from "./constraints.js";
import { SuggestionForm, useSuggestion } from "./suggestion.js";
import { VocabularyMetrics } from "./metrics.js";
import { pruneChoices, applyCardAction, selectGestures } from "./vocabulary.js";

/** The cards work without `overview`. Until it loads, `placeholder` replaces the side panel.
 * @param {{workspace: Workspace, gestures: Overview["gestures"], overview?: Overview,
 *   placeholder: Children}} props */
export function ChooseScreen({ workspace, gestures, overview, placeholder }) {
  const { updateChoices } = workspace;
  const names = getGestureNames({ gestures });
  const choices = pruneChoices(workspace.choices, names, overview?.ranges);
  const selectedNames = names.filter((name) => !choices.excluded.includes(name));
  // Conflicts are requested after the barometers arrive, so that they do not delay the radar chart.
  const [evaluatedVocabulary, setEvaluatedVocabulary] = useState(
    /** @type {object | null} */ (null),
  );
  /** @type {Query<Candidate[]>} */
  const conflictsQuery = useQuery("list_conflicts", evaluatedVocabulary);
  const suggestion = useSuggestion(names, choices, updateChoices);
  const candidates = new Map(
    evaluatedVocabulary && conflictsQuery.value?.map((candidate) => [candidate.gesture, candidate]),
  );
  const singleTakeNames = workspace.summary.gestures
    .filter(({ takes }) => takes < 2)
    .map(({ name }) => name);
  const isDense = names.length > 24 && names.every((name) => name.length <= 12);
  const downloadReport = () =>
    downloadFile("download_report", {}, `${getProjectTitle(workspace.name)}.html`).catch(showError);

  return html`<div class="split">
    <div class="stack">
      <div class="row toolbar">
        <h1>${selectedNames.length} of ${formatCount(names.length, "gesture")}</h1>
        <span class="hint grow">Click to include or leave out.</span>
        <button onClick=${() => updateChoices(selectGestures(names, names, choices))}>All</button>
        <button onClick=${() => updateChoices(selectGestures([], names, choices))}>None</button>
        <button disabled=${!overview} onClick=${downloadReport}><${Icon} name="download" />Report</button>
      </div>
      <ul class="gallery ${isDense ? "dense" : ""}" aria-label="Gestures">
        ${gestures.map(
          ({ name, clip }) => html`
          <${GestureCard} key=${name} ...${{ name, clip, choices }} candidate=${candidates.get(name)}
            hasSingleTake=${singleTakeNames.includes(name)} onAction=${(action) => updateChoices(applyCardAction(choices, name, action))} />`,
        )}
      </ul>
      ${overview && html`<${AnalysisCharts} ...${{ overview, choices, selectedNames, suggestion }} />`}
    </div>
    <aside class="panel side" aria-label="Barometers">
      ${
        !overview
          ? placeholder
          : html`<${VocabularyMetrics} overview=${overview} vocabulary=${{ gestures: selectedNames, ranges: choices.ranges }}
        onEvaluated=${setEvaluatedVocabulary} />
      <${SuggestionForm} suggestion=${suggestion} selectedNames=${selectedNames} />
      <${ConstraintControls} ...${{ overview, choices, updateChoices, suggestion, selectedNames }} />`
      }
    </aside>
  </div>`;
}
