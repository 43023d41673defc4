// Takes screen: a paginated list with suspect takes first, and the selected take's details.
import { ClipView } from "../../../report/web/clip.js";
import { formatCount } from "../../../report/web/format.js";
import { html, useEffect, useState } from "../../../report/web/ui.js";
import { useQuery } from "../shell/api.js";
import { ClearHistoryButton } from "../shell/history.js";
import { IconButton } from "../shell/icons.js";
import { ImportButtons } from "../shell/upload.js";
import { navigateTo, buildLink, route } from "../shell/route.js";
import { MissingTakesState, QueryStatus } from "../shell/placeholders.js";
import { isComparable } from "../shell/workspace.js";
import { TakeDetail } from "./detail.js";
import { RenameForm } from "./rename.js";

const FILTER_LABELS = {
  all: "All takes",
  suspect: "Suspect",
  off: "Switched off",
  background: "Unlabelled",
};

/** @param {{workspace: Workspace}} props */
export function TakesScreen({ workspace }) {
  const { summary } = workspace;
  const [filter, setFilter] = useState({ show: "all", gesture: "", page: 0 });
  // Ignore a filter on a gesture that no longer exists, which would match no take.
  const gesture = summary.gestures.find(({ name }) => name === filter.gesture)?.name ?? null;
  const suspectCountQuery = useQuery(
    "check_takes",
    isComparable(summary) ? {} : null,
    summary.version,
  );
  /** @type {Query<TakePage>} */
  const pageQuery = useQuery("list_takes", { ...filter, gesture }, [
    summary.version,
    suspectCountQuery.isPending,
  ]);
  const { take } = route.use();
  const id = take ? Number(take) : pageQuery.value?.takes[0]?.id;
  useEffect(
    () => document.querySelector(".item[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
    [id],
  );

  if (!summary.stored) {
    return html`<${MissingTakesState} workspace=${workspace}
      text="A take is one performance of a gesture. Record some, or drop tables, videos or folders anywhere on this page." />`;
  }
  if (!pageQuery.value)
    return html`<${QueryStatus} query=${pageQuery} message="Listing the takes" />`;
  const { takes, total, first: firstIndex, page } = pageQuery.value;
  const updateFilter = (/** @type {object} */ changes) =>
    setFilter({ ...filter, page: 0, ...changes });
  const selectedIndex = takes.findIndex((entry) => entry.id === id);

  /** @param {KeyboardEvent & {currentTarget: Element}} event */
  function handleKeyDown(event) {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const nextRow =
      offset && /** @type {HTMLElement} */ (event.currentTarget.children[selectedIndex + offset]);
    if (!nextRow) return;
    event.preventDefault();
    nextRow.focus();
    nextRow.click();
  }

  const statusText = suspectCountQuery.isPending
    ? "Looking for suspect takes…"
    : (suspectCountQuery.error ??
      (isComparable(summary) && `${suspectCountQuery.value || "None"} suspect`));
  return html`<div class="stack">
    <div class="row toolbar">
      <h1>${formatCount(summary.stored, "take")}</h1>
      <span class="hint grow" role="status">${statusText}</span>
      <${ClearHistoryButton} workspace=${workspace} />
      <${ImportButtons} workspace=${workspace} />
    </div>
    <div class="split reversed takes">
      <section class="panel" aria-label="Takes">
        <div class="row">
          <select class="grow" aria-label="Show" onChange=${(event) => updateFilter({ show: event.target.value })}>
            ${Object.entries(FILTER_LABELS).map(([key, text]) => html`<option value=${key}>${text}</option>`)}
          </select>
          <select class="grow" aria-label="Of gesture" value=${gesture ?? ""}
            onChange=${(event) => updateFilter({ gesture: event.target.value })}>
            <option value="">All gestures</option>
            ${summary.gestures.map(({ name }) => html`<option value=${name}>${name}</option>`)}
          </select>
        </div>
        ${gesture && html`<${RenameForm} key=${gesture} oldName=${gesture} workspace=${workspace} />`}
        <div class="list" onKeyDown=${handleKeyDown}>
          ${takes.map(
            (
              entry,
              i,
            ) => html`<${TakeRow} key=${entry.id} entry=${entry} isCurrent=${i === selectedIndex}
            isTabStop=${i === Math.max(selectedIndex, 0)} />`,
          )}
          ${!total && html`<p class="blank quiet">No take fits this filter.</p>`}
        </div>
        <div class="row">
          <span class="hint grow">${total > 0 && `${firstIndex + 1} to ${firstIndex + takes.length} of ${total.toLocaleString("en")}`}</span>
          <${IconButton} icon="left" label="Previous page" disabled=${!page} onClick=${() => updateFilter({ page: page - 1 })} />
          <${IconButton} icon="right" label="Next page" disabled=${firstIndex + takes.length >= total}
            onClick=${() => updateFilter({ page: page + 1 })} />
        </div>
      </section>
      ${
        id !== undefined &&
        html`<${TakeDetail} key=${id} id=${id} workspace=${workspace} isChecking=${suspectCountQuery.isPending}
        onInteract=${() => take || navigateTo(buildLink("takes", { take: id }))}
        onDeleted=${() => navigateTo(buildLink("takes", takes[selectedIndex + 1] ? { take: takes[selectedIndex + 1].id } : {}))} />`
      }
    </div>
  </div>`;
}

/** @param {{entry: TakeEntry, isCurrent: boolean, isTabStop: boolean}} props */
function TakeRow({ entry, isCurrent, isTabStop }) {
  const metadata = [
    entry.person ?? entry.name,
    entry.frames > 1 && `${entry.duration.toFixed(1)} s`,
    entry.trim && "trimmed",
  ];
  return html`<a class="item ${entry.enabled ? "" : "off"}" aria-current=${isCurrent}
    tabindex=${isTabStop ? 0 : -1} href=${buildLink("takes", { take: entry.id })}>
    <${ClipView} clip=${entry.clip} frameIndex=${Math.max(entry.clip.frames.length - 1, 0) / (entry.clip.form === "points" ? 1 : 2)} />
    <span class="words grow">
      <strong>${entry.events ? `Stream of ${formatCount(entry.events, "gesture")}` : (entry.label ?? "No gesture")}</strong>
      <span class="hint">${metadata.filter(Boolean).join(" · ")}</span>
    </span>
    ${entry.suspect && html`<span class="badge warn">${entry.suspect.reason}</span>`}
    ${!entry.enabled && html`<span class="badge">off</span>`}
  </a>`;
}
