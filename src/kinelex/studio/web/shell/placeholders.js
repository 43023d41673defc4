// Placeholders for the empty, loading and error states.
import { html } from "../../../report/web/ui.js";
import { ImportButtons } from "./upload.js";
import { buildLink } from "./route.js";

/** @param {{title: string, text?: string, children?: Children}} props */
export const EmptyState = ({ title, text, children }) => html`<div class="blank">
  <h1>${title}</h1>
  ${text && html`<p class="quiet">${text}</p>`}
  <div class="row">${children}</div>
</div>`;

/** @param {{query: Query<unknown>, message: string}} props */
export const QueryStatus = ({ query, message }) =>
  query.error
    ? html`<div class="blank" role="alert">
        <p>${query.error}</p>
        <button onClick=${query.retry}>Try again</button>
      </div>`
    : html`<div class="blank" role="status"><i class="spinner" /><p class="quiet">${message}</p></div>`;

/** @param {{workspace: Workspace, text: string}} props */
export const MissingTakesState = ({ workspace, text }) => html`
  <${EmptyState} title=${workspace.summary.stored ? "A few more takes first" : "No takes yet"} text=${text}>
    <a class="button primary" href=${buildLink("record")}>Record gestures</a>
    <${ImportButtons} workspace=${workspace} />
    <a class="button" href="#">Open a sample</a>
  <//>`;
