// API client. Each request is a server job that reports progress and can be cancelled.
import { useLayoutEffect, useRef, useState } from "../../../report/web/ui.js";
import { route } from "./route.js";
import { Signal } from "./signal.js";

/** Abort callback of each active job, by job ID. @type {Map<string, () => void>} */
export const activeJobs = new Map();
export const notice = new Signal(/** @type {Notice | null} */ (null));

/** @param {unknown} error */
export const getErrorMessage = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const showError = (error) => notice.set({ text: getErrorMessage(error), isError: true });

/** @param {string} endpoint @param {string} jobId
 * @param {Record<string, string>} [extraParameters] */
export function buildApiUrl(endpoint, jobId, extraParameters) {
  const parameters = {
    token: localStorage.token ?? "",
    project: route.value.project ?? "",
    job: jobId,
    ...extraParameters,
  };
  return `/api/${endpoint}?${new URLSearchParams(parameters)}`;
}

/**
 * @param {string} endpoint @param {object} [fields] sent as JSON, unless it is a Blob
 * @param {Record<string, string>} [parameters] URL parameters. Pass `project` if the route may
 *   change before the request is sent.
 * @returns {Promise<any>}
 */
export async function callApi(
  endpoint,
  fields = {},
  { job = crypto.randomUUID(), ...parameters } = {},
) {
  const controller = new AbortController();
  const body = fields instanceof Blob ? fields : JSON.stringify(fields);
  activeJobs.set(job, () => controller.abort());
  try {
    return await postRequest(buildApiUrl(endpoint, job, parameters), {
      body,
      signal: controller.signal,
    });
  } finally {
    activeJobs.delete(job);
  }
}

/** @param {string[]} jobIds */
export function cancelJobs(jobIds) {
  postRequest(buildApiUrl("cancel", jobIds.join(" "))).catch(showError);
  for (const jobId of jobIds) activeJobs.get(jobId)?.();
}

/** @param {string} url @param {RequestInit} [options] */
export async function postRequest(url, options = { body: "{}" }) {
  const response = await fetch(url, { method: "POST", ...options }).catch(() => {
    const connectionMessage = "The studio does not answer. Start it again with “kinelex studio”.";
    throw new Error(options.signal?.aborted ? "Cancelled." : connectionMessage);
  });
  const isJson = response.headers.get("content-type") === "application/json";
  const payload = await (isJson ? response.json() : response.blob());
  if (response.ok) return payload;
  throw new Error(payload.error ?? "Something went wrong. The terminal has the details.");
}

/** @param {string} endpoint @param {object} fields @param {string} fileName */
export async function downloadFile(endpoint, fields, fileName) {
  const href = URL.createObjectURL(await callApi(endpoint, fields));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

/**
 * Refetches when `fields` or `cacheKey` changes, and returns the previous value while pending.
 * At most one request is in flight, so rapid changes are coalesced. A new `cacheKey` also cancels
 * that request. Null `fields` disables the query.
 * @param {string} endpoint @param {object | null} fields @param {unknown} [cacheKey]
 * @returns {Query<any>}
 */
export function useQuery(endpoint, fields, cacheKey) {
  const [attempt, setAttempt] = useState(0);
  const [result, setResult] = useState(
    /** @type {{key?: string, value?: any, error?: string}} */ ({}),
  );
  const key = JSON.stringify([fields, cacheKey, attempt]);
  const activeRequest = useRef({ jobId: "", isOutdated: false }).current;
  const isPending = !!fields && result.key !== key;

  useLayoutEffect(() => {
    activeRequest.isOutdated = true;
    if (activeRequest.jobId) cancelJobs([activeRequest.jobId]);
  }, [JSON.stringify(cacheKey)]);

  useLayoutEffect(() => {
    if (!isPending || activeRequest.jobId) return;
    Object.assign(activeRequest, { jobId: crypto.randomUUID(), isOutdated: false });
    callApi(endpoint, fields, { job: activeRequest.jobId })
      .then(
        (value) => ({ key, value }),
        (error) =>
          activeRequest.isOutdated ? { ...result } : { key, error: getErrorMessage(error) },
      )
      .then((nextResult) => {
        activeRequest.jobId = "";
        setResult(nextResult);
      });
  }, [key, result]);

  const error = result.key === key ? result.error : undefined;
  return { value: result.value, error, isPending, retry: () => setAttempt(attempt + 1) };
}
