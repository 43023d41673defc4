// Compare screen: the closest takes of two gestures, and the takes in a confusion matrix cell.
import { ClipView } from "../../../report/web/clip.js";
import { formatCount, getGestureNames } from "../../../report/web/format.js";
import { ConfusionMatrix } from "../../../report/web/matrix.js";
import { PairSummary } from "../../../report/web/pair.js";
import { Panel } from "../../../report/web/components.js";
import { html } from "../../../report/web/ui.js";
import { useQuery } from "../shell/api.js";
import { navigateTo, buildLink, route } from "../shell/route.js";
import { QueryStatus } from "../shell/placeholders.js";
import { TakeComparison } from "./comparison.js";

/** @param {string} first @param {string} second @param {number} [row] */
const buildPairLink = (first, second, row) =>
  buildLink("compare", { first, second, ...(row === undefined ? {} : { row }) });

/** @param {{overview: Overview}} props */
export function CompareScreen({ overview }) {
  const names = getGestureNames(overview);
  const parameters = route.use();
  const hasValidPair = names.includes(parameters.first) && names.includes(parameters.second);
  const { first, second } = hasValidPair ? parameters : overview.pairs[0];
  const row = hasValidPair && parameters.row ? Number(parameters.row) : undefined;
  /** @type {Query<TakeAlignment>} */
  const query = useQuery("compare_gestures", { first, second, row });
  const [firstIndex, secondIndex] = [first, second].map((name) => names.indexOf(name));
  const isCurrent = (/** @type {ConflictPair} */ pair) =>
    first !== second && [first, second].every((name) => [pair.first, pair.second].includes(name));
  const renderGestureSelect = (/** @type {string} */ label, /** @type {number} */ side) => html`
    <select aria-label=${label} value=${side ? second : first} onChange=${({ target: { value } }) =>
      navigateTo(side ? buildPairLink(first, value) : buildPairLink(value, second))}>
      ${names.map((name) => html`<option value=${name}>${name}</option>`)}
    </select>`;

  return html`<div class="split reversed">
    <nav class="panel side list" aria-label="Worst conflicts">
      <h2>Worst conflicts</h2>
      ${overview.pairs.map(
        (pair) => html`
        <a class="item" aria-current=${isCurrent(pair)} href=${buildPairLink(pair.first, pair.second)}>
          <${PairSummary} overview=${overview} pair=${pair} />
        </a>`,
      )}
    </nav>
    <div class="stack">
      <section class="panel" aria-label="Closest takes">
        <div class="row wrap">
          ${renderGestureSelect("First gesture", 0)}<span class="quiet">and</span>${renderGestureSelect("Second gesture", 1)}
          <span class="hint grow">
            ${row === undefined ? "Their two closest takes" : "The picked take, and the closest to it"}
          </span>
          ${firstIndex !== secondIndex && html`<span class="badge">conflict ${overview.conflicts[firstIndex][secondIndex].toFixed(2)}</span>`}
        </div>
        ${
          query.value
            ? html`<${TakeComparison} alignment=${query.value} />`
            : html`<${QueryStatus} query=${query} message="Finding the closest takes" />`
        }
      </section>
      <div class="halves">
        <${Panel} title="Confusion matrix" hint="Rows were performed, and columns were recognised.">
          <${ConfusionMatrix} overview=${overview} onSelect=${/** @type {PairHandler} */ ((a, b) => navigateTo(buildPairLink(a, b)))} />
        <//>
        <div class="stack">
          <${ConfusedTakes} first=${first} second=${second} row=${row} />
          ${firstIndex !== secondIndex && html`<${ConfusedTakes} first=${second} second=${first} />`}
        </div>
      </div>
    </div>
  </div>`;
}

/** @param {{first: string, second: string, row?: number}} props */
function ConfusedTakes({ first, second, row }) {
  /** @type {Query<{count: number, takes: TakePreview[]}>} */
  const { value, error } = useQuery("list_confusions", { first, second });
  const samplePrefix = value && value.count > value.takes.length ? `${value.takes.length} of ` : "";
  return html`<${Panel} class=${value?.count ? "grow" : ""} hint=${error ?? (value && (value.count ? samplePrefix + formatCount(value.count, "take") : "Never"))}
    title=${first === second ? `${first}, recognised` : `${first}, taken for ${second}`}>
    <div class="thumbs">
      ${value?.takes.map(
        (take) => html`
        <a key=${take.row} aria-current=${take.row === row} href=${buildPairLink(first, second, take.row)}
          onClick=${() => scrollTo(0, 0)}>
          <${ClipView} clip=${take.clip} /><span class="hint">${take.person ?? `take ${take.id}`}</span>
        </a>`,
      )}
    </div>
  <//>`;
}
