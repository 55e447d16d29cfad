/** One node to a row, with the edges in lanes on the left. It fits any graph into any width. */

import { type Box, COMPACT_LABEL_WIDTH, type Geometry, LABEL_HEIGHT, type Topology } from "./layout.ts";

const MARGIN = 14;
const NODE_HEIGHT = 48;
const ROW_GAP = 22;
const EDGE_PITCH = LABEL_HEIGHT + 2;
const MAX_LANE_PITCH = 14;
const MAX_NODE_WIDTH = 240;
const LABEL_GUTTER = COMPACT_LABEL_WIDTH + 20;

/** Node indices, depth first, each after its last caller. The nodes of a cycle follow in index order. */
function sortTopologically({ nodeCount, edges }: Topology): number[] {
  const sorted = new Set<number>();
  const isReady = (index: number): boolean =>
    edges.every(({ fromIndex, toIndex }) => toIndex !== index || sorted.has(fromIndex));
  const visit = (index: number): void => {
    if (sorted.has(index)) return;
    sorted.add(index);
    for (const { fromIndex, toIndex } of edges) if (fromIndex === index && isReady(toIndex)) visit(toIndex);
  };
  const indices = Array.from({ length: nodeCount }, (_, index) => index);
  for (const index of [...indices.filter(isReady), ...indices]) visit(index);
  return [...sorted];
}

/** Gives each caller a lane to the right of all lanes in use beside it, so that a tree has no crossings. */
function assignLanes({ edges }: Topology, order: number[]): Map<number, number> {
  const spans: { lane: number; lastRow: number }[] = [];
  const lanes = new Map<number, number>();
  for (const [row, index] of order.entries()) {
    const calleeRows = edges.flatMap((edge) => (edge.fromIndex === index ? order.indexOf(edge.toIndex) : []));
    if (calleeRows.length === 0) continue;
    const firstRow = Math.min(row, ...calleeRows.map((calleeRow) => calleeRow - 1));
    const overlapping = spans.filter(({ lastRow }) => lastRow > firstRow);
    const lane = Math.max(-1, ...overlapping.map((span) => span.lane)) + 1;
    spans.push({ lane, lastRow: Math.max(row + 1, ...calleeRows) });
    lanes.set(index, lane);
  }
  return lanes;
}

export function computeColumnLayout(topology: Topology, availableWidth: number): Geometry {
  const order = sortTopologically(topology);
  const lanes = assignLanes(topology, order);
  const lastLane = Math.max(0, ...lanes.values());
  const lanePitch = Math.min(MAX_LANE_PITCH, availableWidth / 4 / Math.max(lastLane, 1));
  const left = MARGIN + lastLane * lanePitch + LABEL_GUTTER;
  const width = Math.min(MAX_NODE_WIDTH, availableWidth - left - MARGIN);
  const getLane = ({ fromIndex }: Topology["edges"][number]): number => lanes.get(fromIndex) ?? 0;
  // The rightmost lane turns first, so that the edges into one node do not cross.
  const incoming = Map.groupBy(
    topology.edges.toSorted((a, b) => getLane(b) - getLane(a)),
    (edge) => edge.toIndex,
  );

  const boxes: Box[] = [];
  let top = MARGIN;
  for (const index of order) {
    const height = Math.max(NODE_HEIGHT, (incoming.get(index)?.length ?? 0) * EDGE_PITCH);
    boxes[index] = { x: left + width / 2, y: top + height / 2, width, height };
    top += height + ROW_GAP;
  }
  const routes = topology.edges.map((edge) => {
    const [from, to] = [boxes[edge.fromIndex] as Box, boxes[edge.toIndex] as Box];
    const siblings = incoming.get(edge.toIndex) ?? [];
    const laneX = MARGIN + getLane(edge) * lanePitch;
    const startY = from.y + from.height / 2;
    const endY = to.y + (siblings.indexOf(edge) - (siblings.length - 1) / 2) * EDGE_PITCH;
    const points = [
      { x: left + 6, y: startY },
      { x: left - 2, y: startY + 8 },
      { x: laneX + 6, y: startY + 8 },
      { x: laneX, y: startY + 14 },
      { x: laneX, y: endY - 6 },
      { x: laneX + 6, y: endY },
      { x: left, y: endY },
    ];
    return { points, label: { x: left - LABEL_GUTTER / 2 - 2, y: endY } };
  });
  return { boxes, routes, width: left + width + MARGIN, height: top, isCompact: true };
}
