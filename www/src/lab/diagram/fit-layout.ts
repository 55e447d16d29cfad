/** Chooses the most spacious layout that fits the available width. Text is never scaled down. */

import { computeColumnLayout } from "./column-layout.ts";
import { computeLayeredLayout, type LayeredOptions } from "./layered-layout.ts";
import type { Geometry, Topology } from "./layout.ts";

const NODE_SIZE = { width: 148, height: 68 };
const COMPACT_NODE_SIZE = { width: 80, height: 60 };
const MAX_RANK_GAP = 160;
/** The box width for each character of a name that wraps onto two lines. */
const WIDTH_PER_NAME_CHARACTER = 6;

/** In order of preference. A left-to-right layout then grows into the spare width. */
const CANDIDATES: LayeredOptions[] = [
  { direction: "LR", nodeSize: { ...NODE_SIZE, width: 132 }, rankGap: 24, isCompact: false },
  { direction: "TB", nodeSize: NODE_SIZE, rankGap: 56, isCompact: false },
  { direction: "LR", nodeSize: COMPACT_NODE_SIZE, rankGap: 26, isCompact: true },
  { direction: "TB", nodeSize: { ...COMPACT_NODE_SIZE, width: 92 }, rankGap: 48, isCompact: true },
];

function expandToWidth(
  topology: Topology,
  options: LayeredOptions,
  geometry: Geometry,
  availableWidth: number,
): Geometry {
  const rankCount = new Set(geometry.boxes.map(({ x }) => x)).size;
  const sparePerRank = Math.floor((availableWidth - geometry.width) / rankCount);
  const { nodeSize } = options;
  const width = Math.min(NODE_SIZE.width, nodeSize.width + Math.floor(sparePerRank * 0.6));
  const rankGap = Math.min(MAX_RANK_GAP, options.rankGap + sparePerRank - (width - nodeSize.width));
  return computeLayeredLayout(topology, { ...options, nodeSize: { ...nodeSize, width }, rankGap });
}

export function fitLayout(topology: Topology, availableWidth: number): Geometry {
  // A service that calls itself is invalid, and has no direction in a layered layout.
  const hasSelfLoop = topology.edges.some(({ fromIndex, toIndex }) => fromIndex === toIndex);
  const minNodeWidth = Math.min(NODE_SIZE.width, topology.maxNameLength * WIDTH_PER_NAME_CHARACTER);
  for (const { nodeSize, ...rest } of topology.nodeCount === 0 || hasSelfLoop ? [] : CANDIDATES) {
    const options = { ...rest, nodeSize: { ...nodeSize, width: Math.max(nodeSize.width, minNodeWidth) } };
    const geometry = computeLayeredLayout(topology, options);
    if (geometry.width > availableWidth) continue;
    return options.direction === "LR" ? expandToWidth(topology, options, geometry, availableWidth) : geometry;
  }
  return computeColumnLayout(topology, availableWidth);
}
