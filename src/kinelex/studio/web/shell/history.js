// Controls for the undo history.
import { formatCount } from "../../../report/web/format.js";
import { html, useEffect } from "../../../report/web/ui.js";
import { notice } from "./api.js";
import { Icon } from "./icons.js";
import { showChoiceDialog } from "./dialog.js";

/** @param {KeyboardEvent} event @returns {"undo" | "redo" | null} */
function getShortcutAction(event) {
  const isTyping = /** @type {Element} */ (event.target).matches("[type=text], [type=number]");
  if (isTyping || event.repeat || event.altKey || document.querySelector("dialog")) return null;
  const key = event.key.toLowerCase(); // Shift and Caps Lock change the case
  if (key === "z" && (event.ctrlKey || event.metaKey)) return event.shiftKey ? "redo" : "undo";
  return key === "y" && event.ctrlKey && !event.shiftKey ? "redo" : null;
}

/** @param {{workspace: Workspace}} props */
export function HistoryButtons({ workspace }) {
  const { lastChange, lastUndoneChange } = workspace.summary;
  useEffect(() => {
    const handleKeyDown = (/** @type {KeyboardEvent} */ event) => {
      const action = getShortcutAction(event);
      if (!action) return;
      event.preventDefault(); // the browser would also undo typing in the last edited field
      workspace[action]();
    };
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  }, []);
  return html`
    <button aria-label="Undo" disabled=${!lastChange} title=${lastChange ?? ""} onClick=${workspace.undo}>
      <${Icon} name="undo" /><span class="wide-only">Undo</span>
    </button>
    <button aria-label="Redo" disabled=${!lastUndoneChange} title=${lastUndoneChange ?? ""} onClick=${workspace.redo}>
      <${Icon} name="redo" /><span class="wide-only">Redo</span>
    </button>`;
}

/**
 * Shown on every screen for as long as a change would erase takes. A confirmation at that change
 * would interrupt the common sequence of undoing a bad recording and recording it again.
 * @param {{workspace: Workspace}} props
 */
export function UndoneTakesWarning({ workspace: { summary, redo } }) {
  if (!summary.undoneTakeCount) return null;
  return html`<div class="row banner" role="status">
    The next edit, recording or import permanently erases ${formatCount(summary.undoneTakeCount, "undone take")}.
    <button onClick=${redo}>Redo “${summary.lastUndoneChange}”</button>
  </div>`;
}

/** @param {{workspace: Workspace}} props */
export function ClearHistoryButton({ workspace }) {
  async function clearHistory() {
    const choice = await showChoiceDialog("Clear the undo history?", {
      clear: ["Clear it permanently", "Erases deleted and undone takes from the project file"],
    });
    if (choice && (await workspace.applyChange("clear_history"))) {
      notice.set({ text: "Cleared the history." });
    }
  }
  return html`<button onClick=${clearHistory}>Clear history</button>`;
}
