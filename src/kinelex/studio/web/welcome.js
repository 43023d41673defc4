// Welcome screen: creates a project, or opens an existing project or a sample.
import { ClipView } from "../../report/web/clip.js";
import { html, useState } from "../../report/web/ui.js";
import { callApi, showError, useQuery } from "./shell/api.js";
import { Header } from "./shell/header.js";
import { navigateTo, buildLink } from "./shell/route.js";
import { QueryStatus } from "./shell/placeholders.js";
import { getProjectTitle } from "./shell/workspace.js";

/** @typedef {{name: string, title: string, gestures: number, clips: Clip[]}} Sample */

/** @param {string} endpoint @param {string} name @param {string} screen */
const openProject = (endpoint, name, screen) =>
  callApi(endpoint, { name }).then(
    (project) => navigateTo(buildLink(screen, { project })),
    showError,
  );

export function WelcomeScreen() {
  /** @type {Query<{directory: string, projects: string[], samples: Sample[]}>} */
  const query = useQuery("list_projects", {});
  const [name, setName] = useState("");
  if (!query.value) return html`<${Header} /><${QueryStatus} query=${query} message="Starting" />`;
  const { directory, projects, samples } = query.value;

  return html`<${Header} /><main class="welcome">
    <h1>Find the gestures that a machine can tell apart</h1>
    <p class="quiet lead">Record a few ideas, see which collide, and try the rest live. Nothing leaves this computer.</p>
    <form class="row" onSubmit=${(event) => (event.preventDefault(), openProject("create_project", name, "record"))}>
      <input type="text" required aria-label="Name of the new project" placeholder="Name your project"
        value=${name} onInput=${(event) => setName(event.target.value)} />
      <button class="primary">Start recording</button>
    </form>
    ${
      projects.length > 0 &&
      html`<h2>Your projects</h2><div class="row wrap">
      ${projects.map((project) => html`<a class="button" href=${buildLink("choose", { project })}>${getProjectTitle(project)}</a>`)}
    </div>`
    }
    <h2>Or look round a sample <span class="badge warn">Simulated data</span></h2>
    <div class="samples">${samples.map((sample) => html`<${SampleCard} ...${sample} />`)}</div>
    <p class="hint">Each project, samples too, is saved as one file in the folder “${directory}”.</p>
  </main>`;
}

/** @param {Sample} sample */
const SampleCard = ({ name, title, gestures, clips }) => html`
  <button onClick=${() => openProject("open_sample", name, "choose")}>
    <span class="twins">${clips.map((clip) => html`<${ClipView} clip=${clip} />`)}</span>
    <span class="words"><strong>${title}</strong><span class="hint">${gestures} gestures</span></span>
  </button>`;
