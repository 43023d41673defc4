// Try screen: live recognition of the selected gestures.
import { formatPercent } from "../../../report/web/format.js";
import { ProgressBar } from "../../../report/web/components.js";
import { html, useRef, useState } from "../../../report/web/ui.js";
import { Camera } from "../capture/camera.js";
import { DrawingPad } from "../capture/pad.js";
import { isTracked, toCapturedFrame } from "../capture/tracking.js";
import { callApi, showError, useQuery } from "../shell/api.js";
import { buildLink } from "../shell/route.js";
import { EmptyState, MissingTakesState, QueryStatus } from "../shell/placeholders.js";
import { EventLog, useEventLog } from "./log.js";
import { ModelExport } from "./model.js";

const MAX_BAR_COUNT = 8;
const FRAME_BUFFER_SECONDS = 10; // history from which the frames of a match are extracted
const LABEL_DURATION_SECONDS = 1.5;

/** @param {{workspace: Workspace}} props */
export function TryScreen({ workspace }) {
  const {
    summary,
    choices: { excluded },
  } = workspace;
  const hasSelection = summary.gestures.some(({ name }) => !excluded.includes(name));
  /** @type {Query<string[]>} */
  const trainingQuery = useQuery(
    "train_model",
    hasSelection ? { excluded } : null,
    summary.version,
  );
  if (!summary.gestures.length) {
    return html`<${MissingTakesState} workspace=${workspace} text="Record a gesture or two, and they can be recognised here at once." />`;
  }
  if (!hasSelection) {
    return html`<${EmptyState} title="No gesture is chosen"><a class="button primary" href=${buildLink("choose")}>Choose some</a><//>`;
  }
  if (!trainingQuery.value)
    return html`<${QueryStatus} query=${trainingQuery} message="Training" />`;
  return html`<${LivePanel} workspace=${workspace} gestures=${trainingQuery.value} />`;
}

/** @param {{workspace: Workspace, gestures: string[]}} props */
function LivePanel({ workspace, gestures }) {
  const {
    summary,
    choices: { excluded, sensitivity },
    updateChoices,
  } = workspace;
  const [input] = summary.inputs;
  const [{ confidences, label }, setPrediction] = useState({ confidences: {}, label: "" });
  const log = useEventLog();
  const buffer = useRef({
    frames: /** @type {CapturedFrame[]} */ ([]),
    lastLabel: "",
    lastMatchTime: 0,
  }).current;

  /** @param {TrackingResult | null} result */
  function handleResult(result) {
    if (!result) return setPrediction({ confidences: {}, label: "" });
    buffer.frames = [
      ...buffer.frames.filter(({ time }) => time > result.time - FRAME_BUFFER_SECONDS),
      toCapturedFrame(result),
    ];
    for (const match of result.matches ?? []) {
      const start = match.start ?? result.time - 2;
      const end = match.end ?? result.time;
      // Padded by 0.1 s, because the spotter's timestamps fall between camera frames.
      const matchFrames = buffer.frames.filter(
        ({ time }) => start - 0.1 <= time && time <= end + 0.1,
      );
      log.addEntry(match, matchFrames.filter(isTracked));
      if (match.label)
        Object.assign(buffer, { lastLabel: match.label, lastMatchTime: result.time });
    }
    const recentLabel =
      result.time < buffer.lastMatchTime + LABEL_DURATION_SECONDS ? buffer.lastLabel : "";
    setPrediction({ confidences: result.confidences ?? {}, label: result.held ?? recentLabel });
  }

  /** @param {CapturedFrame[]} capturedFrames */
  async function recognizeStroke(capturedFrames) {
    const fields = { capture: { input, samples: capturedFrames }, excluded, sensitivity };
    const response = await callApi("recognize_take", fields).catch(showError);
    if (!response) return;
    log.addEntry(response.match, capturedFrames);
    setPrediction({
      confidences: response.confidences,
      label: response.match.label ?? "No gesture",
    });
  }

  const labelOverlay = label && html`<div class="cue" role="status">${label}</div>`;
  if (!input || input === "pictures") {
    return html`<div class="narrow stack">
      <${EmptyState} title="The model is ready, but not for this camera"
        text="It reads ${summary.layout}. Live recognition here needs takes of webcam landmarks or mouse strokes. Download it to use it on your own recordings." />
      <${ModelExport} workspace=${workspace} />
    </div>`;
  }
  return html`<div class="split">
    <div class="stack">
      ${
        input === "pointer"
          ? html`<${DrawingPad} prompt="Draw a gesture" onStroke=${recognizeStroke}>${labelOverlay}<//>`
          : html`<${Camera} settings=${{ input, excluded, sensitivity }} sessionKey=${`${summary.version} ${excluded}`}
            onResult=${handleResult}>${labelOverlay}<//>`
      }
      <${ModelExport} workspace=${workspace} />
    </div>
    <aside class="panel side full" aria-label="Recognition">
      <h2>Confidence</h2>
      <${ConfidenceBars} gestures=${gestures} confidences=${confidences} />
      <label class="group">
        <span class="row"><strong class="grow">Sensitivity</strong>${formatPercent(sensitivity)}</span>
        <input type="range" max="1" step="0.05" value=${sensitivity} aria-label="Sensitivity"
          onInput=${(event) => updateChoices({ sensitivity: Number(event.target.value) })} />
        <span class="row hint"><span class="grow">Fewer false alarms</span>Fewer misses</span>
      </label>
      <${EventLog} log=${log} workspace=${workspace} gestures=${gestures} />
    </aside>
  </div>`;
}

/** Keeps the order of up to MAX_BAR_COUNT gestures. With more, shows those of highest confidence.
 * @param {{gestures: string[], confidences: Record<string, number>}} props */
function ConfidenceBars({ gestures, confidences }) {
  const confidenceByName = new Map(Object.entries(confidences));
  const getConfidence = (/** @type {string} */ name) => confidenceByName.get(name) ?? 0;
  const orderedNames =
    gestures.length > MAX_BAR_COUNT
      ? gestures.toSorted((a, b) => getConfidence(b) - getConfidence(a))
      : gestures;
  return html`<ul class="confidences">
    ${orderedNames.slice(0, MAX_BAR_COUNT).map(
      (name) => html`<li>
      <span title=${name}>${name}</span><${ProgressBar} fraction=${getConfidence(name)} /><span class="hint">${formatPercent(getConfidence(name))}</span>
    </li>`,
    )}
  </ul>`;
}
