// Observable value that re-renders the components subscribed through `use()`.
import { useLayoutEffect, useState } from "../../../report/web/ui.js";

/** @template Value */
export class Signal {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {Value} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {Value} value */
  set(value) {
    this.value = value;
    for (const listener of this.#listeners) listener();
  }

  use() {
    const [, forceRender] = useState({});
    useLayoutEffect(() => {
      const listener = () => forceRender({});
      this.#listeners.add(listener);
      return () => void this.#listeners.delete(listener);
    }, []);
    return this.value;
  }
}
