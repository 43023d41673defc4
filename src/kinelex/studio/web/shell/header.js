// Header bar: project name, navigation, undo and redo, and the theme toggle.
import { Logo, SimulationBadge } from "../../../report/web/components.js";
import { html } from "../../../report/web/ui.js";
import { HistoryButtons } from "./history.js";
import { IconButton } from "./icons.js";
import { buildLink } from "./route.js";
import { getProjectTitle } from "./workspace.js";

// Undo is hidden on other screens, where it would appear to revert a selection.
const EDITING_SCREENS = ["record", "takes"];

const { dataset } = document.documentElement;
dataset.theme = localStorage.theme ?? "";

function toggleTheme() {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = localStorage.theme = (dataset.theme || systemTheme) === "dark" ? "light" : "dark";
}

/** @param {{workspace?: Workspace, screens?: string[], current?: string}} props */
export const Header = ({ workspace, screens = [], current = "" }) => html`<header class="top">
  <div class="row">
    <a href="#" title="All projects"><${Logo} /></a>
    ${
      workspace &&
      html`<span class="project">${getProjectTitle(workspace.name)}</span>
      <${SimulationBadge} ...${workspace.summary} />`
    }
  </div>
  <nav aria-label="Screens">
    ${screens.map(
      (screen) => html`
      <a href=${buildLink(screen)} aria-current=${screen === current && "page"}>
        ${screen[0].toUpperCase() + screen.slice(1)}
      </a>`,
    )}
  </nav>
  <div class="row">
    ${workspace && EDITING_SCREENS.includes(current) && html`<${HistoryButtons} workspace=${workspace} />`}
    <${IconButton} icon="theme" label="Switch between light and dark" onClick=${toggleTheme} />
  </div>
</header>`;
