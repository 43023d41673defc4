// Modal multiple-choice dialog.
import { html, render } from "../../../report/web/ui.js";

/**
 * @param {string} title @param {Record<string, string[]>} options [label, hint] by key
 * @returns {Promise<string>} the selected key, or "" if cancelled
 */
export function showChoiceDialog(title, options) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = title;
  render(
    html`<form method="dialog" class="panel">
      <h1>${title}</h1>
      ${Object.entries(options).map(
        ([key, [label, hint]]) => html`<button class="answer" value=${key}>
          <span class="words"><strong>${label}</strong><span class="hint">${hint}</span></span>
        </button>`,
      )}
      <button value="">Cancel</button>
    </form>`,
    dialog,
  );
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue));
  });
}
