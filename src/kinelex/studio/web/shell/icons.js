// Stroke icons on a 16 × 16 grid.
import { html } from "../../../report/web/ui.js";

const PATHS = {
  ban: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M4.2 4.2l7.6 7.6",
  check: "M3.5 8.5l3 3 6-7",
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.5h10",
  left: "M10 3.5L5.5 8l4.5 4.5",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  pin: "M5.5 2.5h5M6.2 2.5v4L4 9.5h8L9.8 6.5v-4M8 9.5V14",
  play: "M5 3l8 5-8 5z",
  redo: "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9",
  right: "M6 3.5L10.5 8 6 12.5",
  theme: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11v11M10 4v8M11.7 5.5v5",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
};

/** @param {{name: keyof typeof PATHS}} props */
export const Icon = ({ name }) => html`
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;

/** @param {{icon: keyof typeof PATHS, label: string}} props Other props go to the button. */
export const IconButton = ({ icon, label, ...buttonProps }) => html`
  <button type="button" class="square" title=${label} aria-label=${label} ...${buttonProps}>
    <${Icon} name=${icon} />
  </button>`;
