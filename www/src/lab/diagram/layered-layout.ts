/** Lays out the call graph in ranks with dagre, which orders each rank to minimise edge crossings. */

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import {
  type Box,
  COMPACT_LABEL_WIDTH,
  type Geometry,
  LABEL_HEIGHT,
  type Point,
  type Route,
  type Size,
  type Topology,
} from "./layout.ts";

export interface LayeredOptions {
  direction: "LR" | "TB";
  nodeSize: Size;
  /** The space between two ranks, in addition to the edge labels. */
  rankGap: number;
  isCompact: boolean;
}

const MARGIN = { x: 8, y: 28 };
const CHARACTER_WIDTH = 6.5;
const CURVE_SAMPLES = 12;
/** The straight end of an edge, which orients its arrowhead. */
const ARROW_LENGTH = 6;

/** An S-curve that is parallel to `axis` at both ends. Excludes `start`. */
function sampleCurve(start: Point, end: Point, axis: keyof Point): Point[] {
  return Array.from({ length: CURVE_SAMPLES }, (_, index) => {
    const t = (index + 1) / CURVE_SAMPLES;
    // A cubic Bézier curve with both control points halfway along `axis`.
    const [along, across] = [1.5 * t * (1 - t) + t ** 3, 3 * t ** 2 - 2 * t ** 3];
    const interpolate = (key: keyof Point): number =>
      start[key] + (end[key] - start[key]) * (key === axis ? along : across);
    return { x: interpolate("x"), y: interpolate("y") };
  });
}

/** dagre's inner `points` alternate between the ranks of labels and the ranks of nodes that the edge skips. */
function routeEdge(from: Box, to: Box, edge: EdgeLabel, direction: LayeredOptions["direction"]): Route {
  const [axis, extent] = direction === "LR" ? (["x", "width"] as const) : (["y", "height"] as const);
  const sign = Math.sign(to[axis] - from[axis]);
  const shift = ({ x, y }: Point, distance: number): Point => ({
    x: x + (axis === "x" ? sign * distance : 0),
    y: y + (axis === "y" ? sign * distance : 0),
  });
  const halfNode = from[extent] / 2;
  const points = [shift(from, halfNode)];
  const curveTo = (end: Point): number => points.push(...sampleCurve(points.at(-1) as Point, end, axis));
  for (const [index, point] of (edge.points ?? []).slice(1, -1).entries()) {
    const halfRank = index % 2 === 0 ? (edge[extent] ?? 0) / 4 : halfNode;
    curveTo(shift(point, -halfRank));
    points.push(shift(point, halfRank));
  }
  curveTo(shift(to, -halfNode - ARROW_LENGTH));
  points.push(shift(to, -halfNode));
  return { points, label: { x: edge.x ?? 0, y: edge.y ?? 0 } };
}

export function computeLayeredLayout(topology: Topology, options: LayeredOptions): Geometry {
  const { direction, nodeSize, rankGap, isCompact } = options;
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({
    rankdir: direction,
    ranksep: rankGap,
    // The playback draws queued and running attempts above and below each box.
    nodesep: direction === "TB" ? 12 : isCompact ? 22 : 48,
    edgesep: 8,
    marginx: MARGIN.x,
    marginy: MARGIN.y,
  });
  const nodes: NodeLabel[] = Array.from({ length: topology.nodeCount }, () => ({ ...nodeSize }));
  for (const [index, node] of nodes.entries()) graph.setNode(`n${index}`, node);
  const edges = topology.edges.map(({ fromIndex, toIndex, labelLength }, index) => {
    const width = isCompact ? COMPACT_LABEL_WIDTH : labelLength * CHARACTER_WIDTH + 18;
    const edge: EdgeLabel = { width, height: LABEL_HEIGHT, labelpos: "c" };
    graph.setEdge(`n${fromIndex}`, `n${toIndex}`, edge, `e${index}`);
    return { fromIndex, toIndex, edge };
  });
  layout(graph, { useDynamic: false });
  const boxes = nodes.map(({ x = 0, y = 0 }) => ({ x, y, ...nodeSize }));
  const routes = edges.map(({ fromIndex, toIndex, edge }) =>
    routeEdge(boxes[fromIndex] as Box, boxes[toIndex] as Box, edge, direction),
  );
  // dagre's own size omits the unlabelled parts of edges that skip ranks.
  const points = routes.flatMap((route) => route.points);
  const { width = 0, height = 0 } = graph.graph();
  const measure = (axis: keyof Point, size: number): [offset: number, size: number] => {
    const low = points.reduce((least, point) => Math.min(least, point[axis] - MARGIN[axis]), 0);
    const high = points.reduce((most, point) => Math.max(most, point[axis] + MARGIN[axis]), size);
    return [-low, high - low];
  };
  const [[dx, fullWidth], [dy, fullHeight]] = [measure("x", width), measure("y", height)];
  for (const point of [...boxes, ...points, ...routes.map(({ label }) => label)]) {
    point.x += dx;
    point.y += dy;
  }
  return { boxes, routes, width: fullWidth, height: fullHeight, isCompact };
}
