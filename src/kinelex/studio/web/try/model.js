// Model download and usage snippets.
import { html } from "../../../report/web/ui.js";
import { showError, downloadFile } from "../shell/api.js";
import { Icon } from "../shell/icons.js";
import { getProjectTitle } from "../shell/workspace.js";

/** [`kinelex spot` arguments, description] by input. @type {Record<string, string[]>} */
const SOURCES = {
  pointer: ["- --realtime", "lines such as [120, 45] on standard input"],
  sensor: ["osc", "OSC frames on port 6448"],
  camera: ["camera", "the webcam"],
};

/** @param {{workspace: Workspace}} props */
export function ModelExport({
  workspace: {
    name,
    summary,
    choices: { excluded, sensitivity },
  },
}) {
  const fileName = `${getProjectTitle(name)
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .replace(/^-/, "_")}.kxm`;
  const [input] = summary.inputs;
  const [source, sourceDescription] = SOURCES[input ?? "sensor"] ?? SOURCES.camera;
  const loadExpression = `kx.Recognizer.load("${fileName}")`;
  const lines = ["pointer", "pictures"].includes(input)
    ? [
        `recognizer = ${loadExpression}`,
        "print(recognizer.recognize(take).label)  # take: a kx.Take",
      ]
    : [
        `spotter = kx.Spotter(${loadExpression})`,
        "matches = spotter.push(frame)  # for each frame of joints",
      ];
  const downloadModel = () =>
    downloadFile("download_model", { excluded, sensitivity }, fileName).catch(showError);
  return html`<section class="panel" aria-label="Model">
    <div class="row">
      <h2 class="grow">Use it in your program</h2>
      <button class="primary" onClick=${downloadModel}><${Icon} name="download" />Download the model</button>
    </div>
    ${
      input !== "pictures" &&
      html`<p class="hint">This command reads ${sourceDescription}, and prints each gesture.</p>
      <pre tabindex="0">kinelex spot ${fileName} ${source}</pre>`
    }
    <pre tabindex="0">${["import kinelex as kx", ...lines].join("\n")}</pre>
  </section>`;
}
