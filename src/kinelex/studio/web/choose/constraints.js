// The two constraint presets of Shimada et al., and a range slider per wrist angle.
import { clamp, getGestureNames } from "../../../report/web/format.js";
import { html } from "../../../report/web/ui.js";
import { RangeSlider } from "../shell/controls.js";
import { selectGestures } from "./vocabulary.js";

const PAPER_SHAPE_FRACTION = 20 / 37; // the paper's limited case selects 20 of 37 shapes
const PAPER_RANGE_DEGREES = [-20, 20];

/** @param {{overview: Overview, choices: Choices, updateChoices: Workspace["updateChoices"],
 *   selectedNames: string[],
 *   suggestion: import("./suggestion.js").Suggestion}} props */
export function ConstraintControls({
  overview,
  choices,
  updateChoices,
  selectedNames,
  suggestion,
}) {
  const names = getGestureNames(overview);
  const axes = Object.keys(overview.ranges);
  const k = suggestion.clampSize(PAPER_SHAPE_FRACTION * names.length);
  const isSizeLimited = selectedNames.length === k && k < names.length;
  const isRangeLimited =
    axes.length > 0 && axes.every((axis) => `${choices.ranges[axis]}` === `${PAPER_RANGE_DEGREES}`);
  const paperRanges = /** @type {Ranges} */ (
    Object.fromEntries(axes.map((axis) => [axis, PAPER_RANGE_DEGREES]))
  );

  /** @param {string} axis */
  function renderSlider(axis) {
    const [minAngle, maxAngle] = overview.ranges[axis];
    const bounds = [Math.floor(minAngle), Math.ceil(maxAngle)];
    const range = (choices.ranges[axis] ?? bounds).map((angle) =>
      clamp(angle, bounds[0], bounds[1]),
    );
    return html`<div class="angle">
      <span>${axis}</span>
      <${RangeSlider} label=${axis} bounds=${bounds} range=${range}
        onInput=${(newRange) => updateChoices({ ranges: { ...choices.ranges, [axis]: newRange } })} />
      <span class="hint">${range.map((angle) => `${angle}°`.replace("-", "−")).join(" to ")}</span>
    </div>`;
  }

  return html`<div class="group">
    <div class="row">
      <button class="grow" aria-pressed=${isSizeLimited} title="The best ${k} gestures"
        onClick=${() => (isSizeLimited ? updateChoices(selectGestures(names, names, choices)) : suggestion.applySuggestion(k))}>
        Limited shapes
      </button>
      <button class="grow" aria-pressed=${isRangeLimited} disabled=${!axes.length} title="The wrist within ±20°"
        onClick=${() => updateChoices({ ranges: isRangeLimited ? {} : paperRanges })}>Limited ranges</button>
    </div>
    ${axes.map(renderSlider)}
    ${!axes.length && html`<p class="hint">These takes have no wrist angles to limit.</p>`}
  </div>`;
}
