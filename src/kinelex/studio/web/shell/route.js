// Hash-based routing, which supports reloading and the browser history.
import { Signal } from "./signal.js";

const parseFragment = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Returns the route. Moves any `token` from the URL to localStorage, for other tabs to use. */
function readRoute() {
  const { token, ...parameters } = parseFragment();
  if (token) {
    localStorage.token = token;
    history.replaceState(null, "", `#${new URLSearchParams(parameters)}`);
  }
  return parameters;
}

export const route = new Signal(readRoute());
addEventListener("hashchange", () => route.set(readRoute()));

/** @param {string} screen @param {Record<string, string | number>} [parameters] */
export function buildLink(screen, parameters = {}) {
  const fields = Object.entries({ project: route.value.project, screen, ...parameters });
  return `#${new URLSearchParams(fields.map(([key, value]) => [key, String(value)]))}`;
}

/** @param {string} link */
export const navigateTo = (link) => location.assign(link);
