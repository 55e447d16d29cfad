/** The clients, services and calls of a scenario, which may be invalid while it is being edited. */

import { asList, asObject, asText, entriesOf, type Json, type JsonObject } from "../edit/json.ts";

export interface GraphNode {
  path: string;
  name: string;
  isClient: boolean;
  entry: JsonObject;
  /** Whether it is a client, or a chain of calls leads to it from one. */
  isReachable: boolean;
}

export interface GraphEdge {
  /** The path of the client or call. */
  path: string;
  fromIndex: number;
  toIndex: number;
  retry: Json | undefined;
}

export interface CallGraph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

/** Omits calls whose `target` names no service. */
export function readCallGraph(scenario: JsonObject): CallGraph {
  const parts = (["clients", "services"] as const).flatMap((section) =>
    entriesOf(scenario, section).map(([name, entry]) => ({
      path: `${section}.${name}`,
      name,
      entry,
      isClient: section === "clients",
    })),
  );
  const indexByPath = new Map(parts.map(({ path }, index) => [path, index]));
  const edges = parts.flatMap(({ path, entry, isClient }, fromIndex) =>
    (isClient ? [entry] : asList(entry.calls).map(asObject)).flatMap(({ target, retry }, callIndex) => {
      const toIndex = indexByPath.get(`services.${asText(target)}`);
      if (toIndex === undefined) return [];
      return [{ path: isClient ? path : `${path}.calls.${callIndex}`, fromIndex, toIndex, retry }];
    }),
  );
  const reachable = new Set(parts.flatMap(({ isClient }, index) => (isClient ? [index] : [])));
  // A Set's iterator also visits the entries added during iteration.
  for (const index of reachable) {
    for (const edge of edges) if (edge.fromIndex === index) reachable.add(edge.toIndex);
  }
  return { nodes: parts.map((part, index) => ({ ...part, isReachable: reachable.has(index) })), edges };
}

/** Whether `fault` targets a service that no client reaches. A load fault targets a client. */
export function hasUnreachableTarget(fault: JsonObject, nodes: GraphNode[]): boolean {
  return (
    fault.load_factor === undefined && nodes.some((node) => !node.isReachable && node.name === fault.target)
  );
}
