import { signal } from "@preact/signals";
import { type ComponentChildren, Fragment, type JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { JsonObject } from "../edit/json.ts";
import { messageOf } from "../engine.ts";
import { Icon } from "../ui/Icon.tsx";
import { useWidth } from "../ui/useWidth.ts";
import { readCallGraph } from "./call-graph.ts";
import { clientCaption, retryCaption, serviceCaption } from "./captions.ts";
import { applyGeometry, type Edge, formatSvgPath, type Layout, type Node, type Topology } from "./layout.ts";

interface Props {
  scenario: JsonObject;
  isHighlighted: (edge: Edge) => boolean;
  /** Draws the boxes and whatever else stands over the arrows. */
  children: (layout: Layout) => ComponentChildren;
}

/** The first screen has no diagram, so the layout library is a separate chunk. */
const layoutModule = signal<Partial<typeof import("./fit-layout.ts")> & { error?: string }>({});

async function loadLayoutModule(): Promise<void> {
  layoutModule.value = await import("./fit-layout.ts").catch((error) => ({ error: messageOf(error) }));
}

function useLayout(scenario: JsonObject, availableWidth: number): Layout | undefined {
  const { fitLayout } = layoutModule.value;
  useLayoutEffect(() => void loadLayoutModule(), []);
  const [graph, topologyJson] = useMemo(() => {
    const graph = readCallGraph(scenario);
    const edges = graph.edges.map(({ fromIndex, toIndex, retry }) => ({
      fromIndex,
      toIndex,
      labelLength: retryCaption(retry).length,
    }));
    const maxNameLength = Math.max(0, ...graph.nodes.map(({ name }) => name.length));
    return [
      graph,
      JSON.stringify({ nodeCount: graph.nodes.length, maxNameLength, edges } satisfies Topology),
    ] as const;
  }, [scenario]);
  const geometry = useMemo(
    () => fitLayout?.(JSON.parse(topologyJson), availableWidth),
    [fitLayout, topologyJson, availableWidth],
  );
  return useMemo(() => geometry && applyGeometry(graph, geometry), [graph, geometry]);
}

/** The arrows between clients and services, shared by the editor and the playback. */
export function Diagram({ scenario, isHighlighted, children }: Props): JSX.Element {
  const [box, availableWidth] = useWidth();
  const layout = useLayout(scenario, availableWidth);
  const { error } = layoutModule.value;
  return (
    <div class="diagram" ref={box} aria-busy={!layout && !error}>
      {error && (
        <p class="empty" role="alert">
          The diagram could not be loaded ({error}). Reload to try again.
        </p>
      )}
      {layout && (
        <div
          class={`diagram-plane ${layout.isCompact ? "compact" : ""}`}
          style={{ width: `${layout.width}px`, height: `${layout.height}px` }}
        >
          <svg width={layout.width} height={layout.height} aria-hidden="true">
            <marker
              id="arrowhead"
              viewBox="0 0 8 8"
              refX="8"
              refY="4"
              markerWidth="7"
              markerHeight="7"
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <path d="M0 0 8 4 0 8z" />
            </marker>
            {layout.edges.map((edge) => (
              <path
                key={edge.path}
                class={`edge ${isHighlighted(edge) ? "selected" : ""}`}
                d={formatSvgPath(edge.points)}
                marker-end="url(#arrowhead)"
              />
            ))}
          </svg>
          {children(layout)}
        </div>
      )}
    </div>
  );
}

export const boxOf = ({ x, y, width, height }: Node): Record<string, string> => ({
  left: `${x - width / 2}px`,
  top: `${y - height / 2}px`,
  width: `${width}px`,
  height: `${height}px`,
});

/** A narrower box has room for only the first clause of its settings. */
const FULL_CAPTION_MIN_WIDTH = 120;

function describeSettings({ isClient, entry, width }: Node): string {
  const text = (isClient ? clientCaption : serviceCaption)(entry);
  return width < FULL_CAPTION_MIN_WIDTH ? text.replace(/, .*/, "") : text;
}

export function NodeFace({ node, caption }: { node: Node; caption?: string }): JSX.Element {
  const kind = node.isClient ? "client" : "service";
  const text = node.isReachable ? (caption ?? describeSettings(node)) : "no client reaches it";
  // Each clause wraps as a unit.
  const clauses = text.split(/(?<=,) /);
  return (
    <>
      <span class={`node-name ${kind}`} title={node.name}>
        <Icon name={kind} />
        <span>{node.name}</span>
      </span>{" "}
      <span class="node-caption">
        {clauses.map((clause) => (
          <Fragment key={clause}>
            <span>{clause}</span>{" "}
          </Fragment>
        ))}
      </span>
    </>
  );
}
