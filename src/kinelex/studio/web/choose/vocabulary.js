// Updates to the choices. Invariant: pinned gestures are included, and banned ones excluded.

/** @typedef {"toggle" | "pinned" | "banned"} CardAction */

/** Removes gestures and angles that are no longer in the project.
 * @param {Choices} choices @param {string[]} names @param {Ranges} recordedRanges
 * @returns {Choices} */
export function pruneChoices(choices, names, recordedRanges = {}) {
  const [excluded, pinned, banned] = [choices.excluded, choices.pinned, choices.banned].map(
    (list) => list.filter((name) => names.includes(name)),
  );
  const ranges = Object.entries(choices.ranges).filter(([axis]) => axis in recordedRanges);
  return { ...choices, excluded, pinned, banned, ranges: Object.fromEntries(ranges) };
}

/** @param {string[]} requestedNames @param {string[]} names @param {Choices} choices */
export const selectGestures = (requestedNames, names, { pinned, banned }) => ({
  excluded: names.filter(
    (name) => banned.includes(name) || ![...requestedNames, ...pinned].includes(name),
  ),
});

/** @param {Choices} choices @param {string} name @param {CardAction} action */
export function applyCardAction(choices, name, action) {
  /** @type {(list: string[], isMember: boolean) => string[]} */
  const setMembership = (list, isMember) => [
    ...list.filter((other) => other !== name),
    ...(isMember ? [name] : []),
  ];
  const isPinned = action === "pinned" && !choices.pinned.includes(name);
  const isBanned = action === "banned" && !choices.banned.includes(name);
  const wasExcluded = choices.excluded.includes(name);
  return {
    excluded: setMembership(
      choices.excluded,
      action === "toggle" ? !wasExcluded : isBanned || (wasExcluded && !isPinned),
    ),
    pinned: setMembership(choices.pinned, isPinned),
    banned: setMembership(choices.banned, isBanned),
  };
}
