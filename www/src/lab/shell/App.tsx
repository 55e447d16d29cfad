import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { CompareView } from "../compare/CompareView.tsx";
import { RunStatus } from "../compare/RunStatus.tsx";
import { ChartsView } from "../explore/ChartsView.tsx";
import { Explore } from "../explore/Explore.tsx";
import { MapView } from "../explore/MapView.tsx";
import { TuneView } from "../explore/TuneView.tsx";
import { ExportDialog } from "../export/ExportDialog.tsx";
import { ExportJobs } from "../export/ExportJobs.tsx";
import { RequestsView } from "../requests/RequestsView.tsx";
import { DropCover } from "../start/DropCover.tsx";
import { Gallery } from "../start/Gallery.tsx";
import { ImportDialog } from "../start/ImportDialog.tsx";
import { LlmDialog } from "../start/LlmDialog.tsx";
import { OutageDialog } from "../start/OutageDialog.tsx";
import { dialog, view } from "../state/view.ts";
import { opening } from "../state/work.ts";
import { EditView } from "./EditView.tsx";

import { Footer, UpdatePrompt } from "./Footer.tsx";
import { Header } from "./Header.tsx";
import { Heading } from "./Heading.tsx";
import { NoticeBar, ProblemList } from "./Notices.tsx";

const EXPLORERS = { charts: ChartsView, requests: RequestsView, map: MapView, tune: TuneView };

const DIALOGS = { outage: OutageDialog, llm: LlmDialog, import: ImportDialog, export: ExportDialog };

function CurrentDialog(): JSX.Element | null {
  const Open = dialog.value && DIALOGS[dialog.value];
  return Open ? (
    <Open
      onClose={() => {
        dialog.value = undefined;
      }}
    />
  ) : null;
}

function CurrentView(): JSX.Element {
  const name = view.value;
  if (name === "gallery") return <Gallery />;
  if (name === "edit") return <EditView />;
  if (name === "compare") return <CompareView />;
  const Explorer = EXPLORERS[name];
  return (
    <Explore>
      <Explorer key={opening.value} />
    </Explore>
  );
}

export function App(): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const lastView = useRef(view.value);
  useLayoutEffect(() => {
    if (lastView.current === view.value) return;
    lastView.current = view.value;
    scrollTo(0, 0);
    // The button that led here may have gone with the last view.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  });
  return (
    <>
      <Header />
      <main ref={main} tabIndex={-1}>
        <UpdatePrompt />
        <NoticeBar />
        {dialog.value !== "export" && <ExportJobs />}
        {view.value !== "gallery" && <Heading />}
        {view.value !== "gallery" && view.value !== "edit" && <ProblemList />}
        <CurrentView />
        <RunStatus />
        <CurrentDialog />
        <DropCover />
      </main>
      <Footer />
    </>
  );
}
