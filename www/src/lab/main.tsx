import { effect } from "@preact/signals";
import { render } from "preact";
import { adoptFigureStyles } from "../figure/index.ts";
import { reportUsage } from "../runtime/site.ts";
import { turnTaker } from "../runtime/turns.ts";
import { loadEngine, messageOf, runtime } from "./engine.ts";
import { App } from "./shell/App.tsx";
import { Loading } from "./shell/Loading.tsx";
import { listenForShortcuts } from "./shell/shortcuts.ts";
import { applyTheme } from "./shell/theme.ts";
import { titleOf } from "./shell/titles.ts";
import { followAddress } from "./state/address.ts";
import { chosenRow, keepComparing, settled } from "./state/results.ts";
import { keepSaving } from "./state/saving.ts";
import { opening, scenario } from "./state/work.ts";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/results.css";
import "./styles/answers.css";
import "./styles/forms.css";
import "./styles/diagram.css";
import "./styles/requests.css";
import { timeAxis } from "./ui/figures.tsx";

const later = turnTaker();
/** Lets the browser breathe, so that starting up is several short tasks. */
const nextTask = (): Promise<void> => new Promise(later);

async function start(root: HTMLElement): Promise<void> {
  const loading = loadEngine();
  adoptFigureStyles(document);
  applyTheme();
  render(<Loading />, root);
  try {
    await loading;
  } catch (error) {
    const text = `The simulator could not be loaded (${messageOf(error)}). It needs WebAssembly; reload to try again.`;
    return render(
      <p class="empty" role="alert">
        {text}
      </p>,
      root,
    );
  }

  followAddress();
  keepSaving();
  await nextTask();
  listenForShortcuts();
  effect(() => {
    document.title = `${titleOf(scenario.value)} · Retry Storm Lab`;
  });
  effect(() => {
    if (settled.value && chosenRow.value) reportUsage(runtime, settled.value, chosenRow.value);
  });
  opening.subscribe(() => timeAxis.setZoom(null));
  render(<App />, root);
  // Not sooner: with few cores, busy workers would stretch that rendering into a long task.
  await nextTask();
  keepComparing();
}

void start(document.getElementById("lab") ?? document.body);
