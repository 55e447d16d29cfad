import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { offlineFileUrl, usageNotice, watchForUpdate } from "../../runtime/site.ts";
import { engine } from "../engine.ts";
import { Button } from "../ui/Button.tsx";

export function UpdatePrompt(): JSX.Element {
  const [update, setUpdate] = useState<{ apply: () => void }>();
  useEffect(() => watchForUpdate((apply) => setUpdate({ apply })), []);
  return (
    <div role="status">
      {update && (
        <div class="notice">
          <div>A newer version of the lab is ready. Your work is kept.</div>
          <Button onClick={update.apply}>Reload to update</Button>
        </div>
      )}
    </div>
  );
}

export function Footer(): JSX.Element {
  return (
    <footer class="foot">
      <span>{usageNotice ?? "Everything runs in this browser; nothing you enter leaves it."}</span>
      {offlineFileUrl && (
        <>
          <a href="article.html">Read how retry storms work</a>
          <a href={offlineFileUrl} download="retry-storm-lab.html">
            Download the lab as one file
          </a>
        </>
      )}
      <span>Model version {engine.modelVersion()}</span>
    </footer>
  );
}
