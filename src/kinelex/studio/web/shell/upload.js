// Imports files and directories by drag and drop or through the file picker.
import { formatCount } from "../../../report/web/format.js";
import { html, useEffect, useState } from "../../../report/web/ui.js";
import { callApi, showError, notice } from "./api.js";
import { showChoiceDialog } from "./dialog.js";

/** @typedef {[string, File]} UploadEntry */

// Also enforced by the server, but browsers hide a response that arrives during the upload.
const MAX_UPLOAD_BYTES = 2e9;

/** @param {Workspace} workspace @param {UploadEntry[]} files */
async function uploadFiles(workspace, files) {
  const manifest = JSON.stringify(files.map(([path, file]) => [path, file.size]));
  const body = new Blob([manifest, "\n", ...files.map(([, file]) => file)]);
  if (body.size > MAX_UPLOAD_BYTES)
    throw new Error("That is over 2 GB. Use “kinelex import” for it.");
  const level = await resolveLabelLevel(
    files.map(([path]) => path.split("/")),
    workspace.summary,
  );
  if (!level) return;
  const query = { project: workspace.name, level };
  const {
    added: addedCount,
    updated: updatedCount,
    known: duplicateCount,
    skipped,
    remarks,
  } = await callApi("import", body, query);
  const sentences = [
    `Added ${formatCount(addedCount, "take")}.`,
    updatedCount ? `Updated ${formatCount(updatedCount, "take")}.` : "",
    duplicateCount ? `${formatCount(duplicateCount, "take was", "takes were")} here already.` : "",
    skipped ? `Left out ${skipped}.` : "",
  ];
  await workspace.refresh();
  notice.set({ text: sentences.filter(Boolean).join(" "), details: remarks });
}

/**
 * Prompts the user if the upload is a single directory, which may be one gesture or contain
 * several: `wave/ana/1.csv` and `data/wave/1.csv` have the same structure.
 * @param {string[][]} paths @param {Summary} summary
 * @returns {Promise<string>} the level of the gesture labels: "top", "inside", or "" if cancelled
 */
async function resolveLabelLevel(paths, { gestures }) {
  const directory = paths[0]?.[0];
  const isSingleDirectory =
    directory && paths.every((path) => path.length > 1 && path[0] === directory);
  if (!isSingleDirectory || gestures.some(({ name }) => name === directory)) return "top";
  const childNames = paths.map(([, name, file]) => (file ? name : name.replace(/\.[^.]*$/, "")));
  const names = [...new Set(childNames)].filter(Boolean).sort();
  return showChoiceDialog(`What is in “${directory}”?`, {
    inside: ["Several gestures", `Named in the files, or else ${names.slice(0, 12).join(", ")}`],
    top: ["Takes of one gesture", `Named in the files, or else ${directory}`],
  });
}

/** @param {FileSystemEntry} entry @returns {Promise<UploadEntry[]>} */
async function listEntryFiles(entry) {
  if (entry.isFile) {
    const file = await new Promise((...callbacks) =>
      /** @type {FileSystemFileEntry} */ (entry).file(...callbacks),
    );
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    const batch = await new Promise((...callbacks) => reader.readEntries(...callbacks));
    if (!batch.length) return files;
    files.push(...(await Promise.all(batch.map(listEntryFiles))).flat());
  }
}

/** @param {DataTransferItem} item @returns {Promise<UploadEntry[]>} */
async function listDroppedFiles(item) {
  const entry = item.webkitGetAsEntry();
  const file = item.getAsFile();
  return entry ? listEntryFiles(entry) : file ? [[file.name, file]] : [];
}

/** Full-window drop target. @param {{workspace: Workspace}} props */
export function DropZone({ workspace }) {
  const [isDragging, setIsDragging] = useState(false);
  useEffect(() => {
    const handleDragEnter = (/** @type {DragEvent} */ event) =>
      setIsDragging(!!event.dataTransfer?.types.includes("Files"));
    addEventListener("dragenter", handleDragEnter);
    return () => removeEventListener("dragenter", handleDragEnter);
  }, []);

  /** @param {DragEvent} event */
  function handleDrop(event) {
    event.preventDefault();
    setIsDragging(false);
    Promise.all([...(event.dataTransfer?.items ?? [])].map(listDroppedFiles))
      .then((files) => uploadFiles(workspace, files.flat()))
      .catch(showError);
  }

  return (
    isDragging &&
    html`<div class="drop" onDragOver=${(event) => event.preventDefault()}
    onDragLeave=${() => setIsDragging(false)} onDrop=${handleDrop}>
    <h1>Drop to import</h1>
    <p>Tables, videos, or a folder for each gesture</p>
  </div>`
  );
}

/** @param {{workspace: Workspace}} props */
export function ImportButtons({ workspace }) {
  /** @param {boolean} webkitdirectory */
  function openFilePicker(webkitdirectory) {
    const input = document.createElement("input");
    Object.assign(input, { type: "file", multiple: true, webkitdirectory });
    input.onchange = () => {
      const files = [...(input.files ?? [])];
      uploadFiles(
        workspace,
        files.map((file) => [file.webkitRelativePath || file.name, file]),
      ).catch(showError);
    };
    input.click();
  }
  return html`
    <button onClick=${() => openFilePicker(false)}>Import files</button>
    <button onClick=${() => openFilePicker(true)}>Import a folder</button>`;
}
