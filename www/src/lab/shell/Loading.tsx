import type { JSX } from "preact";
import { Header } from "./Header.tsx";

/** Stands in while the engine loads. Laying it out also readies the fonts, which shortens the lab's first task. */
export const Loading = (): JSX.Element => (
  <>
    <div inert>
      <Header />
    </div>
    <p class="empty late">Loading the simulator…</p>
  </>
);
