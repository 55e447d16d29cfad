/** Between dotted paths and positions in JSON or YAML text. The parser carries on past syntax errors. */

import { type Document, isMap, isNode, isPair, isScalar, isSeq, parseDocument, visit } from "yaml";

export interface Range {
  from: number;
  to: number;
}

const PLACEHOLDER = "__cursor__";

/** The key at `path`, or the nearest one above it that the text has. */
export function findPathRange(document: Document, path: string): Range {
  let [node, range]: [unknown, Range] = [document.contents, { from: 0, to: 0 }];
  for (const part of path.split(".")) {
    const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && `${key.value}` === part);
    const item = isSeq(node) ? node.items[Number(part)] : undefined;
    const marked = pair ? pair.key : item;
    // A single policy or call may be written without its list.
    if (part === "0" && !marked) continue;
    if (!isNode(marked) || !marked.range) break;
    [node, range] = [pair ? pair.value : item, { from: marked.range[0], to: marked.range[1] }];
  }
  return range;
}

/** The keys and indices that lead to the word in `range`. For a key, they lead to its object. */
export function findPathAt(text: string, { from, to }: Range, isKey: boolean): string[] | undefined {
  const suffix = isKey && !/^\s*:/.test(text.slice(to)) ? ": 0," : "";
  let path: string[] | undefined;
  visit(parseDocument(text.slice(0, from) + PLACEHOLDER + suffix + text.slice(to)), {
    Scalar: (_, node, ancestors) => {
      if (node.value !== PLACEHOLDER) return undefined;
      path = ancestors.flatMap((ancestor, depth) => {
        const child = ancestors[depth + 1] ?? node;
        if (isSeq(ancestor)) return `${ancestor.items.indexOf(child)}`;
        return isPair(ancestor) && isScalar(ancestor.key) && ancestor.key !== node
          ? `${ancestor.key.value}`
          : [];
      });
      return visit.BREAK;
    },
  });
  return path;
}
