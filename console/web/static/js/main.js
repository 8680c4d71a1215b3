import { patch } from "./core/dom.js";
import { startNavigation, visit } from "./core/navigation.js";
import { preferences } from "./core/preferences.js";
import { onRedraw } from "./core/redraw.js";
import { keepingPlace } from "./core/scroll.js";
import { abPage } from "./pages/ab.js";
import { activityPage } from "./pages/activity.js";
import { botsPage } from "./pages/bots.js";
import { chartsPage } from "./pages/charts.js";
import { comparePage } from "./pages/compare.js";
import { controlsPage } from "./pages/controls.js";
import { epochsPage } from "./pages/epochs.js";
import { gridPage } from "./pages/grid.js";
import { laddersPage } from "./pages/ladders.js";
import { livePage } from "./pages/live.js";
import { personaPage } from "./pages/persona.js";
import { progressPage } from "./pages/progress.js";
import { replayPage } from "./pages/replay.js";
import { stylesPage } from "./pages/styles.js";
import { tunesPage } from "./pages/tunes.js";
import { whyPage } from "./pages/why.js";
import { shell, titleOf } from "./shell.js";

let drawnVisit = 0;

onRedraw(() => {
  document.documentElement.dataset.theme = preferences.theme;
  document.title = titleOf(visit);
  keepingPlace(() => patch(document.getElementById("app"), shell(visit)));
  if (visit.number !== drawnVisit) {
    drawnVisit = visit.number;
    document.querySelector("main").focus({ preventScroll: true });
    scrollTo(0, visit.scroll);
  }
});

startNavigation({
  "": gridPage,
  progress: progressPage,
  styles: stylesPage,
  why: whyPage,
  ladders: laddersPage,
  tunes: tunesPage,
  ab: abPage,
  bots: botsPage,
  persona: personaPage,
  compare: comparePage,
  charts: chartsPage,
  activity: activityPage,
  epochs: epochsPage,
  replay: replayPage,
  live: livePage,
  controls: controlsPage,
});
