import { expect, test } from "vitest";
import { fitLayout } from "./fit-layout.ts";
import { type Box, COMPACT_LABEL_WIDTH, LABEL_HEIGHT, type Topology } from "./layout.ts";

/** A seeded graph. Parallel edges are always allowed; cycles and self-loops unless `isAcyclic`. */
function generateTopology(seed: number, isAcyclic: boolean): Topology {
  let state = seed * 7919;
  const drawIndex = (limit: number): number => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const nodeCount = 2 + drawIndex(seed % 2 ? 5 : 25);
  const edges = Array.from({ length: drawIndex(nodeCount * 2) }, () => {
    const toIndex = 1 + drawIndex(nodeCount - 1);
    return { fromIndex: drawIndex(isAcyclic ? toIndex : nodeCount), toIndex, labelLength: 10 };
  });
  return { nodeCount, maxNameLength: 4 + drawIndex(16), edges };
}

const boxesOverlap = (a: Box, b: Box): boolean =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

test.for([272, 312, 600, 790, 1100])(
  "random graphs fit %i px without overlaps",
  { timeout: 60_000 },
  (availableWidth) => {
    for (let seed = 1; seed <= 90; seed++) {
      const geometry = fitLayout(generateTopology(seed, seed % 3 > 0), availableWidth);
      const { boxes, routes, width, height } = geometry;
      const labels = routes.map(({ label }) => ({
        ...label,
        width: COMPACT_LABEL_WIDTH,
        height: LABEL_HEIGHT,
      }));
      const parts = [...boxes, ...labels];
      const points = [...parts, ...routes.flatMap((route) => route.points)];
      expect(width, `seed ${seed}`).toBeLessThanOrEqual(availableWidth + 0.01);
      expect(
        points.filter(({ x, y }) => !(x > 0 && x < width && y > 0 && y < height)),
        `seed ${seed}`,
      ).toEqual([]);
      expect(
        parts.filter((a) => parts.some((b) => a !== b && boxesOverlap(a, b))),
        `seed ${seed}`,
      ).toEqual([]);
    }
  },
);

test("a scenario without clients or services has an empty layout", () => {
  expect(fitLayout({ nodeCount: 0, maxNameLength: 0, edges: [] }, 600)).toMatchObject({
    boxes: [],
    routes: [],
  });
});
