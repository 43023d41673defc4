// Entry point of the studio: renders the screen selected by the route.
import { html, render, useEffect } from "../../report/web/ui.js";
import { ChooseScreen } from "./choose/choose.js";
import { CompareScreen } from "./compare/compare.js";
import { RecordScreen } from "./record/record.js";
import { useAnalysis } from "./shell/analysis.js";
import { Header } from "./shell/header.js";
import { UndoneTakesWarning } from "./shell/history.js";
import { DropZone } from "./shell/upload.js";
import { route } from "./shell/route.js";
import { MissingTakesState, QueryStatus } from "./shell/placeholders.js";
import { StatusArea } from "./shell/status.js";
import { isComparable, getProjectTitle, useWorkspace } from "./shell/workspace.js";
import { TakesScreen } from "./takes/takes.js";
import { TryScreen } from "./try/try.js";
import { WelcomeScreen } from "./welcome.js";

/** @type {{[name: string]: (props: any) => Children}} */
const SCREENS = {
  record: RecordScreen,
  takes: TakesScreen,
  choose: ChooseScreen,
  compare: CompareScreen,
  try: TryScreen,
};
const ANALYSIS_SCREENS = ["choose", "compare"];

function Studio() {
  const { project, screen = "" } = route.use();
  useEffect(() => {
    document.title = project ? `${getProjectTitle(project)} · kinelex` : "kinelex studio";
    scrollTo(0, 0);
  }, [project, screen]);
  const currentScreen = Object.hasOwn(SCREENS, screen) ? screen : "choose";
  return html`
    ${project ? html`<${ProjectView} key=${project} name=${project} screen=${currentScreen} />` : html`<${WelcomeScreen} />`}
    <${StatusArea} />`;
}

/** @param {{name: string, screen: string}} props */
function ProjectView({ name, screen }) {
  const query = useWorkspace(name);
  const workspace = query.value;
  if (!workspace || query.error) {
    return html`<${Header} /><${QueryStatus} query=${query} message="Opening the project" />`;
  }
  return html`
    <${Header} workspace=${workspace} screens=${Object.keys(SCREENS)} current=${screen} />
    <${UndoneTakesWarning} workspace=${workspace} />
    <main><${ScreenOutlet} workspace=${workspace} screen=${screen} /></main>
    <${DropZone} workspace=${workspace} />`;
}

/** @param {{workspace: Workspace, screen: string}} props */
function ScreenOutlet({ workspace, screen }) {
  const { summary } = workspace;
  const { query, overview, gestures } = useAnalysis(summary, ANALYSIS_SCREENS.includes(screen));
  if (!ANALYSIS_SCREENS.includes(screen))
    return html`<${SCREENS[screen]} workspace=${workspace} />`;
  if (!isComparable(summary)) {
    return html`<${MissingTakesState} workspace=${workspace}
      text="With two gestures, each recorded at least twice, this screen shows which ones collide." />`;
  }
  const placeholder = html`<${QueryStatus} query=${query} message="Testing each gesture against the others" />`;
  if (!(screen === "choose" ? gestures : overview)) return placeholder;
  return html`<${SCREENS[screen]} ...${{ workspace, overview, gestures, placeholder }} />`;
}

render(html`<${Studio} />`, document.body);
