// Accuracy and barometers of the current vocabulary, with the previous one as baseline.
import { formatInterval, formatPercent } from "../../../report/web/format.js";
import { Caveat } from "../../../report/web/components.js";
import { RadarChart } from "../../../report/web/radar.js";
import { html, useEffect, useRef } from "../../../report/web/ui.js";
import { useQuery } from "../shell/api.js";

/** @param {{overview: Overview, vocabulary: object,
 *   onEvaluated: (vocabulary: object | null) => void}} props */
export function VocabularyMetrics({ overview, vocabulary, onEvaluated }) {
  /** @type {Query<BarometerResult>} */
  const barometersQuery = useQuery("get_barometers", vocabulary);
  const latestBarometers = barometersQuery.value?.barometers;
  useEffect(() => {
    if (!barometersQuery.isPending) onEvaluated(latestBarometers ? vocabulary : null);
  }, [barometersQuery.value, barometersQuery.isPending]);
  const recentBarometers = useRef(/** @type {Barometers[]} */ ([])).current;
  if (latestBarometers && latestBarometers !== recentBarometers[0])
    recentBarometers.splice(0, 2, latestBarometers, recentBarometers[0]);
  const [current = overview.barometers, baseline] = recentBarometers;
  return html`
    <div class="verdict ${latestBarometers ? "" : "void"}">
      <p role="status">
        <strong>${latestBarometers ? formatPercent(current.accuracy, 1) : "–"}</strong>
        <span class="quiet">accuracy ${overview.meaning}</span>
      </p>
      <p class="hint">
        ${current.number < 1 || (current.variation ?? 1) < 1 ? "Optimistic, as the same takes guide the choice." : formatInterval(overview.interval)}
      </p>
      <${RadarChart} current=${current} baseline=${baseline} legendLabels=${["This choice", "The one before"]} />
    </div>
    <${Caveat} text=${barometersQuery.error ?? barometersQuery.value?.reason ?? overview.caveat} />`;
}
