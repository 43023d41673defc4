// Basic components shared by the report and the studio.
import { formatCount } from "./format.js";
import { html } from "./ui.js";

/** @param {{title: string, hint?: string, class?: string, children: Children}} props */
export const Panel = ({ title, hint, class: className = "", children }) => html`
  <section class="panel ${className}" aria-label=${title}>
    <h2>${title}</h2>
    ${hint && html`<p class="hint">${hint}</p>`}
    ${children}
  </section>`;

/** @param {{fraction: number}} props */
export const ProgressBar = ({ fraction }) => html`
  <span class="bar"><span style=${{ width: `${100 * fraction}%` }} /></span>`;

/** @param {{simulated: number, takes: number}} props */
export const SimulationBadge = ({ simulated, takes }) =>
  simulated > 0 &&
  html`<span class="badge warn" title="Made by a simulation, not performed by people">
    ${simulated >= takes ? "Simulated data" : formatCount(simulated, "simulated take")}
  </span>`;

/** @param {{text: string | null}} props */
export const Caveat = ({ text }) => text && html`<p class="caveat">${text}</p>`;

/** Allows a line break after each underscore in `name`. @param {string} name */
export const insertWordBreaks = (name) => name.split(/(?<=_)/).map((part) => html`${part}<wbr />`);

export const Logo = () => html`<span class="logo">kinelex</span>`;
