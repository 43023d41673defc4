// Log of accepted and rejected matches. A misrecognized one can be added as a take.
import { formatPercent } from "../../../report/web/format.js";
import { html, useState } from "../../../report/web/ui.js";
import { callApi, showError, notice } from "../shell/api.js";

const MAX_EVENT_COUNT = 30;
let lastEntryKey = 0;

export function useEventLog() {
  const [events, setEvents] = useState(/** @type {LogEntry[]} */ ([]));
  /** @param {Match} match @param {CapturedFrame[]} capturedFrames */
  function addEntry(match, capturedFrames) {
    const event = {
      key: ++lastEntryKey,
      timeLabel: new Date().toLocaleTimeString("en-GB"),
      match,
      capturedFrames,
    };
    setEvents((previousEvents) => [event, ...previousEvents].slice(0, MAX_EVENT_COUNT));
  }
  return { events, addEntry };
}

/** @param {{log: ReturnType<typeof useEventLog>, workspace: Workspace, gestures: string[]}} props
 *   */
export function EventLog({ log, workspace, gestures }) {
  // Frozen on hover, because moving a hand to the mouse can trigger events that shift the rows.
  const [frozenEvents, setFrozenEvents] = useState(/** @type {LogEntry[] | null} */ (null));
  const events = frozenEvents?.length ? frozenEvents : log.events;
  return html`<div class="group log">
    <h2>Events</h2>
    ${!events.length && html`<p class="hint">Each gesture appears here, and each rejection with its reason.</p>`}
    <ol aria-label="Events" onPointerEnter=${() => setFrozenEvents(events)} onPointerLeave=${() => setFrozenEvents(null)}>
      ${events.map((event) => html`<${EventRow} key=${event.key} ...${{ event, workspace, gestures }} />`)}
    </ol>
  </div>`;
}

/** @param {{event: LogEntry, workspace: Workspace, gestures: string[]}} props */
function EventRow({ event: { timeLabel, match, capturedFrames }, workspace, gestures }) {
  const [label, setLabel] = useState(match.nearest);
  const [state, setState] = useState(match.label ? "correct" : "missed");

  async function addTake() {
    const { inputs, people } = workspace.summary;
    const person = people.includes(sessionStorage.person) ? sessionStorage.person : null;
    await callApi("save_capture", {
      capture: { input: inputs[0], samples: capturedFrames },
      label,
      person,
    });
    setState("added");
    await workspace.refresh();
    notice.set({ text: `Added a take of ${label}. The model learns it at once.` });
  }

  return html`<li class=${match.label ? "fired" : "rejected"}>
    <div class="row">
      <strong>${match.label ?? "No gesture"}</strong>
      <span class="hint grow">${match.label && formatPercent(match.confidence)}</span>
      ${state === "correct" && html`<button class="plain" onClick=${() => setState("missed")}>Wrong?</button>`}
      <time class="hint">${timeLabel}</time>
    </div>
    ${!match.label && html`<p class="hint">${match.reason}</p>`}
    ${state === "added" && html`<p class="hint">Added as a take of ${label}.</p>`}
    ${
      state === "missed" &&
      capturedFrames.length > 0 &&
      html`<div class="row">
      <select class="grow" aria-label="What it was" value=${label} onChange=${({ target }) => setLabel(target.value)}>
        ${gestures.map((name) => html`<option value=${name}>${name}</option>`)}
      </select>
      <button onClick=${() => addTake().catch(showError)}>Add as a take</button>
    </div>`
    }
  </li>`;
}
