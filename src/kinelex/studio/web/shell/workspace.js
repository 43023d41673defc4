// State of the open project: summary, choices, and changes under optimistic concurrency control.
import { useEffect, useRef, useState } from "../../../report/web/ui.js";
import { buildApiUrl, callApi, showError, getErrorMessage, notice, postRequest } from "./api.js";

const POLL_INTERVAL_MS = 2000; // detects changes made by the CLI or another tab
const SAVE_DELAY_MS = 150; // lets the query triggered by a click run before the disk write

/** @param {string} name @returns {Query<Workspace>} */
export function useWorkspace(name) {
  const [summary, setSummary] = useState(/** @type {Summary | undefined} */ (undefined));
  const [choices, setChoices] = useState(/** @type {Choices | undefined} */ (undefined));
  const [error, setError] = useState("");
  const state = useRef({
    version: -1,
    canUndo: false,
    canRedo: false,
    savedChoices: choices,
    localChoices: choices,
    queue: Promise.resolve(),
  }).current;

  /** Serializes tasks, so that each sees the project version left by the previous one.
   * @param {() => Promise<void>} task */
  function enqueueTask(task) {
    const result = state.queue.then(task).then(
      () => true,
      (cause) => (showError(cause), false),
    );
    state.queue = result.then(async (isSuccess) => void (isSuccess || (await loadSummary())));
    return result;
  }

  /** @param {Choices} serverChoices */
  const hasChoicesChanged = (serverChoices) =>
    JSON.stringify(serverChoices) !== JSON.stringify(state.savedChoices);

  async function loadSummary() {
    try {
      const latestSummary = /** @type {Summary} */ (
        await callApi("get_summary", {}, { project: name })
      );
      state.version = latestSummary.version;
      state.canUndo = latestSummary.lastChange !== null;
      state.canRedo = latestSummary.lastUndoneChange !== null;
      if (hasChoicesChanged(latestSummary.choices)) {
        setChoices((state.savedChoices = state.localChoices = latestSummary.choices));
      }
      setSummary(latestSummary);
      setError("");
    } catch (cause) {
      setError(getErrorMessage(cause));
    }
  }

  const refresh = async () => void (await enqueueTask(loadSummary));

  useEffect(() => {
    refresh();
    const timer = setInterval(async () => {
      if (document.hidden || state.version < 0) return;
      const serverState = await postRequest(buildApiUrl("get_version", "")).catch(() => null);
      if (
        serverState &&
        (serverState.version > state.version || hasChoicesChanged(serverState.choices))
      )
        refresh();
    }, POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, []);

  /** @type {Workspace["updateChoices"]} */
  function updateChoices(changes) {
    setChoices(
      (state.localChoices = /** @type {Choices} */ ({ ...state.localChoices, ...changes })),
    );
    setTimeout(() => enqueueTask(saveChoices), SAVE_DELAY_MS);
  }

  async function saveChoices() {
    const { localChoices, savedChoices } = state;
    if (localChoices !== savedChoices)
      await callApi(
        "save_choices",
        { choices: localChoices, before: savedChoices },
        { project: name },
      );
    state.savedChoices = localChoices;
  }

  /** @param {string} endpoint @param {object} [fields] */
  async function postChange(endpoint, fields) {
    const result = await callApi(endpoint, { ...fields, expect: state.version }, { project: name });
    await loadSummary();
    return result;
  }

  /** @type {Workspace["applyChange"]} */
  const applyChange = (endpoint, fields) => enqueueTask(() => postChange(endpoint, fields));

  // The stacks are checked inside the queue, as earlier changes may still be pending.
  const undo = () =>
    enqueueTask(async () => {
      if (state.canUndo) notice.set({ text: `Undone: ${await postChange("undo_change")}` });
    });

  const redo = () =>
    enqueueTask(async () => {
      if (state.canRedo) notice.set({ text: `Redone: ${await postChange("redo_change")}` });
    });

  const actions = { updateChoices, applyChange, undo, redo, refresh };
  const value = summary && choices && { name, summary, choices, ...actions };
  return { value, error, isPending: !value, retry: refresh };
}

/** Requires two gestures, one of them with two takes. @param {Summary} summary */
export const isComparable = ({ gestures }) =>
  gestures.length > 1 && gestures.some(({ takes }) => takes > 1);

/** @param {string} name */
export const getProjectTitle = (name) => name.replace(/\.kinelex$/, "");
