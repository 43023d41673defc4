// Recording options: input, gesture, person and segmentation mode.
import { formatCount } from "../../../report/web/format.js";
import { html, useState } from "../../../report/web/ui.js";
import { NameField, SegmentedControl } from "../shell/controls.js";
import { buildLink } from "../shell/route.js";

/** @typedef {ReturnType<typeof useRecordingOptions>} RecordingOptions */

/** @type {Record<string, string>} */
const INPUT_LABELS = { hand: "Hand", hands: "Two hands", body: "Body", pointer: "Mouse" };
const SEGMENTATION_LABELS = { poses: "Held shape", repetitions: "Motion", whole: "Background" };
/** @type {Record<string, string>} */
const SEGMENTATION_HINTS = {
  poses: "Hold the shape for a few seconds. Takes are picked from along the way.",
  repetitions: "Do it at each “Go”, and keep still between. The pauses cut it into takes.",
  whole: "Everyday movement teaches the model when to stay quiet.",
};

/** @param {Summary} summary */
export function useRecordingOptions({ inputs, people }) {
  const [formState, setFormState] = useState({
    input: "hand",
    cut: inputs[0] === "body" ? "repetitions" : "poses",
    gesture: "",
    person: people.includes(sessionStorage.person) ? sessionStorage.person : "",
    count: 5,
  });
  sessionStorage.person = formState.person;
  const input = inputs.includes(formState.input) ? formState.input : inputs[0];
  const isBackground = formState.cut === "whole" && input !== "pictures";
  return {
    ...formState,
    input,
    isBackground,
    cut: { pointer: "whole", pictures: "poses" }[input] ?? formState.cut,
    label: isBackground ? null : formState.gesture.trim(),
    update: (/** @type {Partial<typeof formState>} */ changes) =>
      setFormState({ ...formState, ...changes }),
  };
}

/** @param {{summary: Summary, options: RecordingOptions, isRunning: boolean, isReady: boolean,
 *   onToggle: () => void}} props */
export function RecordingForm({ summary, options, isRunning, isReady, onToggle }) {
  const { input, cut, isBackground, update } = options;
  const hasInputChoice = summary.inputs.length > 1;
  const isPictures = input === "pictures";
  return html`<form class="stack" onSubmit=${(event) => (event.preventDefault(), onToggle())}>
    <fieldset class="stack" disabled=${isRunning}>
      ${
        hasInputChoice &&
        html`<${SegmentedControl} label="Input" options=${INPUT_LABELS} value=${isPictures ? "hand" : input}
        onChange=${(value) => update({ input: value })} />`
      }
      ${
        input === "pointer"
          ? html`<${SegmentedControl} label="Kind" options=${{ poses: "Gesture", whole: "Background" }}
            value=${isBackground ? "whole" : "poses"} onChange=${(value) => update({ cut: value })} />`
          : !isPictures &&
            html`<${SegmentedControl} label="Kind" options=${SEGMENTATION_LABELS} value=${cut}
            onChange=${(value) => update({ cut: value })} />`
      }
      ${
        !isBackground &&
        html`<${NameField} label="Gesture" required placeholder="Such as wave" value=${options.gesture}
        suggestions=${summary.gestures.map(({ name }) => name)} onInput=${(event) => update({ gesture: event.target.value })} />`
      }
      <div class="row">
        <${NameField} label="Person" placeholder="Who is performing" value=${options.person} suggestions=${summary.people}
          onInput=${(event) => update({ person: event.target.value })} />
        ${
          cut !== "whole" &&
          html`<label class="field fixed">Takes
          <input type="number" required min="1" max="50" value=${options.count || ""}
            onInput=${(event) => update({ count: Number(event.target.value) })} />
        </label>`
        }
      </div>
      ${
        hasInputChoice &&
        (isPictures || input === "hand") &&
        html`<label class="row hint">
        <input type="checkbox" checked=${isPictures} onChange=${() => update({ input: isPictures ? "hand" : "pictures" })} />
        Keep cut-out pictures instead of landmarks
      </label>`
      }
    </fieldset>
    ${input !== "pointer" && html`<button class="primary large" disabled=${!isReady}>${isRunning ? "Stop" : "Record"}</button>`}
    <p class="hint">
      ${
        input === "pointer"
          ? "Each stroke is kept as a take. Five of each gesture are a good start."
          : `${SEGMENTATION_HINTS[cut]} ${isPictures ? "Pictures can be analysed, but not recognised live." : "Only landmarks are kept."}`
      }
    </p>
  </form>`;
}

/** @param {{summary: Summary, options: RecordingOptions, disabled: boolean}} props */
export const TakeCounts = ({ summary: { gestures, background }, options, disabled }) =>
  gestures.length > 0 &&
  html`<div class="group">
    <div class="row">
      <h2 class="grow">${formatCount(gestures.length, "gesture")}</h2>
      <a href=${buildLink("try")}>Try ${gestures.length > 1 ? "them" : "it"}</a>
    </div>
    <div class="row wrap tally">
      ${gestures.map(
        ({
          name,
          takes,
        }) => html`<button aria-pressed=${name === options.label} disabled=${disabled}
        onClick=${() => options.update({ gesture: name, ...(options.isBackground && { cut: "poses" }) })}>
        <span>${name}</span> <span class="quiet">${takes}</span>
      </button>`,
      )}
    </div>
    ${background > 0 && html`<p class="hint">And ${Math.ceil(background)} s of background.</p>`}
  </div>`;
