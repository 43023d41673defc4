// Record screen: captures takes from the camera or the drawing pad.
import { ClipView } from "../../../report/web/clip.js";
import { formatCount } from "../../../report/web/format.js";
import { ProgressBar } from "../../../report/web/components.js";
import { html, useState } from "../../../report/web/ui.js";
import { Camera } from "../capture/camera.js";
import { DrawingPad } from "../capture/pad.js";
import { callApi, showError, notice, useQuery } from "../shell/api.js";
import { IconButton } from "../shell/icons.js";
import { ImportButtons } from "../shell/upload.js";
import { EmptyState } from "../shell/placeholders.js";
import { RecordingForm, TakeCounts, useRecordingOptions } from "./form.js";
import { useRecordingSession } from "./session.js";

const MAX_RECENT_TAKE_COUNT = 10;

/** @param {{workspace: Workspace}} props */
export function RecordScreen({ workspace }) {
  const { summary } = workspace;
  const options = useRecordingOptions(summary);
  const [recentTakes, setRecentTakes] = useState(/** @type {{id: number, clip: Clip}[]} */ ([]));
  const ids = recentTakes.map(({ id }) => id);
  /** @type {Query<number[]>} */
  const existingIdsQuery = useQuery(
    "filter_existing_takes",
    ids.length ? { ids } : null,
    summary.version,
  );
  const visibleTakes = recentTakes.filter(({ id }) => existingIdsQuery.value?.includes(id));
  const [isReady, setIsReady] = useState(false);
  const session = useRecordingSession(options, saveCapture);
  const { input, label, person, cut, count } = options;

  /** @param {CapturedFrame[]} capturedFrames */
  async function saveCapture(capturedFrames) {
    try {
      if (label === "") throw new Error("Name the gesture first.");
      const fields = { capture: { input, samples: capturedFrames }, label, person, cut, count };
      const { takes } = await callApi("save_capture", fields, { project: workspace.name });
      setRecentTakes((previousTakes) =>
        [...takes, ...previousTakes].slice(0, MAX_RECENT_TAKE_COUNT),
      );
      await workspace.refresh();
      notice.set({
        text: `Kept ${formatCount(takes.length, "take")} of ${label ?? "background"}.`,
      });
    } catch (error) {
      showError(error);
    }
  }

  if (!input) {
    return html`<${EmptyState} title="These takes come from another sensor"
      text="This project holds ${summary.layout}, which neither the webcam nor the mouse can record. Import more, or start another project.">
      <${ImportButtons} workspace=${workspace} /><a class="button" href="#">New project</a>
    <//>`;
  }
  const { cue } = session;
  const prompt =
    label === null
      ? "Scribble anything but a gesture"
      : label
        ? `Draw “${label}”`
        : "Name a gesture, then draw it here";
  return html`<div class="split">
    <div class="stack">
      ${
        input === "pointer"
          ? html`<${DrawingPad} prompt=${prompt} onStroke=${saveCapture} />`
          : html`<${Camera} settings=${{ input }} onResult=${(result) => (setIsReady(!!result), session.collectFrame(result))}>
            ${
              cue &&
              html`<div class="cue ${cue.fraction < 0 ? "countdown" : ""}" role="timer">
              ${cue.text}${cue.fraction >= 0 && html`<${ProgressBar} fraction=${cue.fraction} />`}
            </div>`
            }
          <//>`
      }
      ${!visibleTakes.length && html`<p class="hint">New takes appear here, to check or delete.</p>`}
      <ul class="thumbs recent" aria-label="Just recorded">
        ${visibleTakes.map(
          ({ id, clip }) => html`<li key=${id}>
          <${ClipView} clip=${clip} />
          <${IconButton} icon="close" label="Delete this take"
            onClick=${() => workspace.applyChange("delete_takes", { ids: [id] })} />
        </li>`,
        )}
      </ul>
    </div>
    <aside class="panel side" aria-label="What to record">
      <${RecordingForm} summary=${summary} options=${options} isRunning=${!!cue} isReady=${isReady}
        onToggle=${cue ? session.stop : session.start} />
      <${TakeCounts} summary=${summary} options=${options} disabled=${!!cue} />
    </aside>
  </div>`;
}
