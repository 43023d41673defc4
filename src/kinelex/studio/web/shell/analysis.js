// The project's analysis, cached across screens until the project version changes.
import { useQuery } from "./api.js";
import { isComparable } from "./workspace.js";

/** `gestures` holds provisional example clips until the slower `overview` request completes.
 * @param {Summary} summary @param {boolean} isEnabled */
export function useAnalysis(summary, isEnabled) {
  const fields = isEnabled && isComparable(summary) ? {} : null;
  /** @type {Query<Overview["gestures"]>} */
  const examplesQuery = useQuery("list_examples", fields, summary.version);
  // Requested after the examples, which it would otherwise delay.
  /** @type {Query<Overview>} */
  const query = useQuery("get_overview", examplesQuery.isPending ? null : fields, summary.version);
  if (examplesQuery.isPending) return { query };
  const overview = query.isPending ? undefined : query.value;
  return { query, overview, gestures: overview?.gestures ?? examplesQuery.value };
}
