// Form controls shared by several screens.
import { html, useMemo } from "../../../report/web/ui.js";

/** @param {{label: string, options: Record<string, string>, value: string, disabled?: boolean,
 *   onChange: (value: string) => void}} props */
export const SegmentedControl = ({ label, options, value, disabled, onChange }) => html`
  <div class="segments" role="group" aria-label=${label}>
    ${Object.entries(options).map(
      ([key, text]) => html`
      <button type="button" aria-pressed=${key === value} disabled=${disabled}
        onClick=${() => onChange(key)}>${text}</button>`,
    )}
  </div>`;

/** Text input with autocomplete. @param {{label: string, suggestions: string[]}} props */
export function NameField({ label, suggestions, ...inputProps }) {
  const id = useMemo(() => crypto.randomUUID(), []);
  return html`<div class="field">
    <label for=${id}>${label}</label>
    <input id=${id} type="text" list="${id}-known" maxlength="200" autocomplete="off" ...${inputProps} />
    <datalist id="${id}-known">${suggestions.map((name) => html`<option value=${name} />`)}</datalist>
  </div>`;
}

/**
 * Dual-thumb slider. `onInput` fires at every step of a drag, and `onChange` at its end.
 * @param {{label: string, bounds: NumberPair, range: NumberPair, onInput: (range: NumberPair,
 *   thumbIndex: number) => void,
 *   onChange?: (range: NumberPair) => void}} props
 */
export function RangeSlider({ label, bounds: [min, max], range, onInput, onChange }) {
  const normalizeValue = (/** @type {number} */ value) => (value - min) / (max - min || 1);
  /** @param {number} thumbIndex @param {HTMLInputElement} input @returns {NumberPair} */
  function moveThumb(thumbIndex, input) {
    const value = thumbIndex
      ? Math.max(+input.value, range[0] + 1)
      : Math.min(+input.value, range[1] - 1);
    input.value = String(value);
    return thumbIndex ? [range[0], value] : [value, range[1]];
  }
  return html`<div class="span" style=${{ "--from": normalizeValue(range[0]), "--to": normalizeValue(range[1]) }}>
    ${["from", "to"].map(
      (suffix, thumbIndex) => html`
      <input type="range" aria-label="${label} ${suffix}" min=${min} max=${max} value=${range[thumbIndex]}
        onInput=${(event) => onInput(moveThumb(thumbIndex, event.target), thumbIndex)}
        onChange=${(event) => onChange?.(moveThumb(thumbIndex, event.target))} />`,
    )}
  </div>`;
}
