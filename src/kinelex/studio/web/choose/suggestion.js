// Requests the best k gestures, subject to the pinned, banned and range constraints.
import { clamp, formatInterval, formatPercent } from "../../../report/web/format.js";
import { html, useRef, useState } from "../../../report/web/ui.js";
import { callApi, showError, useQuery } from "../shell/api.js";
import { selectGestures } from "./vocabulary.js";

/** @typedef {ReturnType<typeof useSuggestion>} Suggestion */

/** @param {string[]} names @param {Choices} choices
 * @param {Workspace["updateChoices"]} updateChoices */
export function useSuggestion(names, choices, updateChoices) {
  const { pinned, banned, ranges } = choices;
  const constraintsKey = JSON.stringify([pinned, banned, ranges]);
  const [request, setRequest] = useState({ k: 0, constraintsKey: "" });
  const [isBusy, setIsBusy] = useState(false);
  const latestChoices = useRef(choices);
  latestChoices.current = choices;
  const minSize = Math.max(2, pinned.length);
  const maxSize = names.length - banned.length;
  const clampSize = (/** @type {number} */ k) => clamp(Math.round(k), minSize, maxSize);

  const buildFields = (/** @type {number} */ k) => ({ constraints: { k, pinned, banned, ranges } });
  /** @type {Query<Recommendation>} */
  const estimateQuery = useQuery(
    "estimate_accuracy",
    request.constraintsKey === constraintsKey ? buildFields(request.k) : null,
    constraintsKey,
  );
  const cachedEstimate = useRef(
    /** @type {{recommendation?: Recommendation, constraintsKey?: string}} */ ({}),
  );
  if (request.constraintsKey === constraintsKey && !estimateQuery.isPending)
    cachedEstimate.current = { recommendation: estimateQuery.value, constraintsKey };

  /** @param {number} k */
  function requestEstimate(k) {
    setRequest({ k: clampSize(k), constraintsKey });
    if (estimateQuery.error) estimateQuery.retry();
  }

  /** Applies the selection first, then requests its slower accuracy estimate.
   * @param {number} k */
  async function applySuggestion(k) {
    setIsBusy(true);
    const gestures = await callApi("suggest_vocabulary", buildFields(clampSize(k))).catch(
      showError,
    );
    setIsBusy(false);
    if (!gestures) return;
    updateChoices(selectGestures(gestures, names, latestChoices.current));
    requestEstimate(k);
  }

  const recommendation =
    cachedEstimate.current.constraintsKey === constraintsKey
      ? cachedEstimate.current.recommendation
      : undefined;
  const computeCurve = () => requestEstimate(names.length - choices.excluded.length);
  return {
    recommendation,
    estimateQuery,
    isBusy,
    minSize,
    maxSize,
    clampSize,
    applySuggestion,
    computeCurve,
  };
}

/** @param {{suggestion: Suggestion, selectedNames: string[]}} props */
export function SuggestionForm({ suggestion, selectedNames }) {
  const { recommendation, estimateQuery, isBusy, minSize, maxSize, clampSize, applySuggestion } =
    suggestion;
  const [k, setK] = useState(String(clampSize(Math.min(8, maxSize / 2))));
  const isApplied =
    recommendation && JSON.stringify(recommendation.gestures) === JSON.stringify(selectedNames);
  return html`<form class="group" onSubmit=${(event) => (event.preventDefault(), isBusy || applySuggestion(+k))}>
    <div class="row">
      <button class="primary grow" aria-busy=${isBusy}>${isBusy ? "Choosing…" : `Suggest the best ${k}`}</button>
      <input type="number" required aria-label="Number of gestures" min=${minSize} max=${maxSize}
        value=${k} onInput=${(event) => setK(event.target.value)} />
    </div>
    <p class="hint" role="status">
      ${
        isApplied
          ? html`Expect <strong>${formatPercent(recommendation.accuracy, 1)}</strong>
            ${` when tested on takes that had no part in the choice (${formatInterval(recommendation.interval)}). ${recommendation.caveat ?? ""}`}`
          : estimateQuery.isPending
            ? "Testing the choice on takes that had no part in it…"
            : (estimateQuery.error ?? "Pinned gestures stay in, and banned ones stay out.")
      }
    </p>
  </form>`;
}
