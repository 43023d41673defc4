// Status area: progress of long-running jobs, a cancel button, and the latest notice.
import { ProgressBar } from "../../../report/web/components.js";
import { html, useEffect, useState } from "../../../report/web/ui.js";
import { buildApiUrl, cancelJobs, activeJobs, notice, postRequest } from "./api.js";
import { IconButton } from "./icons.js";

const POLL_INTERVAL_MS = 400; // shorter jobs show no progress
const NOTICE_DURATION_MS = 5000;

export const StatusArea = () => html`<div class="status"><${JobProgress} /><${Toast} /></div>`;

function JobProgress() {
  const [progress, setProgress] = useState(/** @type {[string, number, number] | null} */ (null));
  useEffect(() => {
    let previousJobIds = new Set();
    const timer = setInterval(async () => {
      const slowJobIds = [...activeJobs.keys()].filter((jobId) => previousJobIds.has(jobId));
      previousJobIds = new Set(activeJobs.keys());
      const progressReports =
        slowJobIds.length &&
        (await postRequest(buildApiUrl("progress", slowJobIds.join(" "))).catch(() => []));
      setProgress(
        slowJobIds.some((jobId) => activeJobs.has(jobId))
          ? (progressReports[0] ?? ["Working", 0, 0])
          : null,
      );
    }, POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    progress &&
    html`<div class="toast progress" role="status">
    <i class="spinner" />
    <div>${progress[0]}…${progress[2] > 1 && html`<${ProgressBar} fraction=${progress[1] / progress[2]} />`}</div>
    <button onClick=${() => (cancelJobs([...activeJobs.keys()]), setProgress(null))}>Cancel</button>
  </div>`
  );
}

function Toast() {
  const currentNotice = notice.use();
  useEffect(() => {
    if (!currentNotice || currentNotice.isError || currentNotice.details?.length) return;
    const timer = setTimeout(() => notice.set(null), NOTICE_DURATION_MS);
    return () => clearTimeout(timer);
  }, [currentNotice]);
  return (
    currentNotice &&
    html`<div class="toast ${currentNotice.isError ? "failed" : ""}" role="alert">
    <div>
      ${currentNotice.text}
      <ul class="hint">${currentNotice.details?.map((detail) => html`<li>${detail}</li>`)}</ul>
    </div>
    <${IconButton} icon="close" label="Dismiss" onClick=${() => notice.set(null)} />
  </div>`
  );
}
