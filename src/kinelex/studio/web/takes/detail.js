// Detail panel of one take: suspect warning, player and edit controls.
import { formatCount } from "../../../report/web/format.js";
import { html, useState } from "../../../report/web/ui.js";
import { notice, useQuery } from "../shell/api.js";
import { NameField } from "../shell/controls.js";
import { EmptyState, QueryStatus } from "../shell/placeholders.js";
import { TakePlayer } from "./player.js";

/**
 * `onInteract` puts this take in the route, so that it stays selected if the list is reordered.
 * @param {{id: number, workspace: Workspace, isChecking: boolean, onInteract: () => void,
 *   onDeleted: () => void}} props
 */
export function TakeDetail({ id, workspace, isChecking, onInteract, onDeleted }) {
  const { summary, applyChange } = workspace;
  /** @type {Query<TakeEntry | null>} */
  const query = useQuery("show_take", { id }, [summary.version, isChecking]);
  const take = query.value;
  if (take === null)
    return html`<${EmptyState} title="This take was deleted" text="Pick another from the list." />`;
  if (!take)
    return html`<div class="panel"><${QueryStatus} query=${query} message="Opening the take" /></div>`;
  const editTake = (/** @type {Partial<TakeEntry>} */ edits) =>
    applyChange("edit_take", { id, edits });
  const { suspect } = take;

  async function deleteTake() {
    if (!(await applyChange("delete_takes", { ids: [id] }))) return;
    notice.set({ text: "Deleted the take. Undo brings it back." });
    onDeleted();
  }

  const metadata = [
    take.source,
    take.name && `take ${take.name}`,
    take.events && formatCount(take.events, "event"),
  ];
  return html`<section class="panel detail" aria-label="Take" onFocusIn=${onInteract} onPointerDown=${onInteract}>
    ${
      suspect &&
      html`<div class="caveat row">
      <p class="grow"><strong>Suspect: ${suspect.reason}.</strong> ${suspect.detail}</p>
      ${
        suspect.suggestion &&
        html`<button onClick=${() => editTake({ label: suspect.suggestion })}>Relabel as ${suspect.suggestion}</button>`
      }
    </div>`
    }
    <${TakePlayer} take=${take} onTrim=${(trim) => editTake({ trim })} />
    <div class="row bottom">
      <${EditableField} key=${`label ${take.label}`} label="Gesture" value=${take.label} placeholder=${take.events ? "Marked in the stream" : "None: background"}
        suggestions=${summary.gestures.map(({ name }) => name)} onSave=${(label) => editTake({ label })} />
      <${EditableField} key=${`person ${take.person}`} label="Person" value=${take.person} placeholder="Unknown"
        suggestions=${summary.people} onSave=${(person) => editTake({ person })} />
      <button onClick=${() => editTake({ enabled: !take.enabled })}>Switch ${take.enabled ? "off" : "on"}</button>
      <button onClick=${deleteTake}>Delete</button>
    </div>
    <div class="row">
      <span class="words grow"><span class="hint">${metadata.filter(Boolean).join(" · ")}</span></span>
      ${take.simulated && html`<span class="badge warn">Simulated</span>`}
      ${!take.enabled && html`<span class="badge">Switched off: kept, but not used</span>`}
    </div>
  </section>`;
}

/** @param {{value: string | null, onSave: (name: string | null) => void}} props */
function EditableField({ value, onSave, ...fieldProps }) {
  const [text, setText] = useState(value ?? "");
  return html`<${NameField} ...${fieldProps} value=${text} onInput=${(event) => setText(event.target.value)}
    onChange=${(event) => onSave(event.target.value.trim() || null)} />`;
}
