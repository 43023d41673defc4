// Gallery card of one gesture, with its worst conflict.
import { ClipView } from "../../../report/web/clip.js";
import { formatPercent } from "../../../report/web/format.js";
import { insertWordBreaks } from "../../../report/web/components.js";
import { html } from "../../../report/web/ui.js";
import { Icon, IconButton } from "../shell/icons.js";
import { buildLink } from "../shell/route.js";

const MIN_CONFUSION_RATE = 0.02; // as a fraction of the pair's takes

/** @param {{name: string, clip: Clip, choices: Choices, candidate?: Candidate,
 *   hasSingleTake: boolean,
 *   onAction: (action: import("./vocabulary.js").CardAction) => void}} props */
export function GestureCard({ name, clip, choices, candidate, hasSingleTake, onAction }) {
  const isIncluded = !choices.excluded.includes(name);
  return html`<li class="card ${isIncluded ? "in" : "out"}">
    <button class="face" aria-pressed=${isIncluded} aria-label=${name} title=${name}
      onClick=${() => onAction("toggle")}>
      <${ClipView} clip=${clip} />
      <span class="tick">${isIncluded && html`<${Icon} name="check" />`}</span>
      <strong>${insertWordBreaks(name)}</strong>
    </button>
    ${
      choices.banned.includes(name)
        ? html`<span class="collision">banned</span>`
        : hasSingleTake
          ? html`<span class="collision warn" title="With one take it cannot be tested, so the accuracy leaves it out.">untested</span>`
          : html`<${ConflictLabel} name=${name} isIncluded=${isIncluded} candidate=${candidate} />`
    }
    <span class="marks">
      <${IconButton} icon="pin" label="Pin ${name}" aria-pressed=${choices.pinned.includes(name)}
        onClick=${() => onAction("pinned")} />
      <${IconButton} icon="ban" label="Ban ${name}" aria-pressed=${choices.banned.includes(name)}
        onClick=${() => onAction("banned")} />
    </span>
  </li>`;
}

/** @param {{name: string, isIncluded: boolean, candidate?: Candidate}} props */
function ConflictLabel({ name, isIncluded, candidate }) {
  const conflictingName = candidate?.collides_with;
  if (!conflictingName || candidate.mixed_up < MIN_CONFUSION_RATE) {
    return html`<span class="collision">${candidate && (isIncluded ? "distinct" : "would fit")}</span>`;
  }
  const confusionText = formatPercent(candidate.mixed_up);
  const accuracyChangeText = (100 * candidate.change).toFixed(1);
  const description =
    `As a pair, ${name} and ${conflictingName} are mixed up in ${confusionText} of their takes. ` +
    `${isIncluded ? "Dropping" : "Adding"} ${name} changes accuracy by ${accuracyChangeText} points.`;
  return html`<a class="collision warn" title=${description} aria-label=${description}
    href=${buildLink("compare", { first: name, second: conflictingName })}>
    <span>${isIncluded ? "with" : "hits"} ${conflictingName}</span><b>${confusionText}</b>
  </a>`;
}
