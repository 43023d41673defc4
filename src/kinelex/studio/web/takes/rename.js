// Form that relabels all takes of a gesture.
import { html, useState } from "../../../report/web/ui.js";
import { notice } from "../shell/api.js";
import { NameField } from "../shell/controls.js";

/** @param {{oldName: string, workspace: Workspace}} props */
export function RenameForm({ oldName, workspace }) {
  const [text, setText] = useState("");
  const name = text.trim();
  const gestureNames = workspace.summary.gestures.map(({ name }) => name);
  const isMerge = name !== oldName && gestureNames.includes(name);

  /** @param {Event} event */
  async function handleSubmit(event) {
    event.preventDefault();
    if (!(await workspace.applyChange("rename_gesture", { old: oldName, new: name }))) return;
    notice.set({ text: `The takes of ${oldName} are now ${name}. Undo takes that back.` });
  }

  return html`<form class="row bottom" onSubmit=${handleSubmit}>
    <${NameField} label="New name for all its takes" value=${text} suggestions=${gestureNames}
      onInput=${(event) => setText(event.target.value)} />
    <button disabled=${!name || name === oldName}>${isMerge ? "Merge" : "Rename"}</button>
  </form>`;
}
