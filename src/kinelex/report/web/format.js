// Number formatting and overview accessors.

/** Never rounds a `fraction` below 1 up to 100%. @param {number} fraction */
export const formatPercent = (fraction, digits = 0) =>
  `${Math.min(100 * fraction, fraction < 1 ? 100 - 10 ** -digits : 100).toFixed(digits)}%`;

/** @param {number} count @param {string} singular */
export const formatCount = (count, singular, plural = `${singular}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;

/** @param {NumberPair} interval */
export const formatInterval = ([low, high]) =>
  `95% interval ${formatPercent(low)} to ${formatPercent(high)}`;

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Pick<Overview, "gestures">} overview */
export const getGestureNames = (overview) => overview.gestures.map(({ name }) => name);

/** @param {Overview} overview @param {string} gesture */
export const getExampleClip = (overview, gesture) =>
  overview.gestures.find(({ name }) => name === gesture)?.clip;
