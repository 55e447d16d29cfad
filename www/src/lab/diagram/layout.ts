/** The geometry of the diagram. The algorithms that compute it load on demand, from `fit-layout.ts`. */

import type { CallGraph, GraphEdge, GraphNode } from "./call-graph.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** `x` and `y` are its centre. */
export type Box = Point & Size;

export interface Route {
  /** A polyline from the caller to the callee. */
  points: Point[];
  /** The centre of the edge's label. */
  label: Point;
}

/** All that the geometry depends on, so that editing a number does not recompute it. */
export interface Topology {
  nodeCount: number;
  maxNameLength: number;
  edges: { fromIndex: number; toIndex: number; labelLength: number }[];
}

/** `boxes` and `routes` are in the order of the topology's nodes and edges. */
export interface Geometry extends Size {
  boxes: Box[];
  routes: Route[];
  /** Smaller boxes, and abbreviated edge labels. */
  isCompact: boolean;
}

export type Node = GraphNode & Box;
export type Edge = GraphEdge & Route & { from: Node; to: Node };

export interface Layout extends Size {
  nodes: Node[];
  edges: Edge[];
  isCompact: boolean;
}

export const LABEL_HEIGHT = 24;
export const COMPACT_LABEL_WIDTH = 28;

export function applyGeometry(graph: CallGraph, { boxes, routes, ...rest }: Geometry): Layout {
  const nodes = graph.nodes.map((node, index) => ({ ...node, ...(boxes[index] as Box) }));
  const edges = graph.edges.map((edge, index) => ({
    ...edge,
    ...(routes[index] as Route),
    from: nodes[edge.fromIndex] as Node,
    to: nodes[edge.toIndex] as Node,
  }));
  return { ...rest, nodes, edges };
}

/** The point at `share` (0 to 1) of the polyline's length, `offset` px to the right of its direction. */
export function getPointAlong(points: Point[], share: number, offset: number): Point {
  const segments = points.slice(1).map((end, index) => {
    const start = points[index] as Point;
    const [dx, dy] = [end.x - start.x, end.y - start.y];
    return { start, dx, dy, length: Math.hypot(dx, dy) };
  });
  let remaining = share * segments.reduce((sum, { length }) => sum + length, 0);
  for (const { start, dx, dy, length } of segments) {
    if (length > 0 && remaining <= length) {
      return {
        x: start.x + (dx * remaining - dy * offset) / length,
        y: start.y + (dy * remaining + dx * offset) / length,
      };
    }
    remaining -= length;
  }
  return points.at(-1) as Point;
}

export const formatSvgPath = (points: Point[]): string =>
  `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
