/** Carries edits made in the forms into the user's text, and keeps its comments and order. */

import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { isSame } from "../edit/difference.ts";
import { isObject, type Json, type JsonObject } from "../edit/json.ts";
import { formatJson, isJsonText, type Source } from "./source.ts";

/** Gives the node for `to`, which is `node` itself wherever it can be changed in place. */
function patchNode(document: Document, node: unknown, from: Json | undefined, to: Json): unknown {
  if (isSame(from ?? null, to)) return node;
  if (isMap(node) && isObject(from) && isObject(to)) return patchMap(document, node, from, to);
  if (isSeq(node) && Array.isArray(from) && Array.isArray(to)) return patchList(document, node, from, to);
  // A policy that gains an outer layer becomes an item of a list.
  if (isMap(node) && Array.isArray(to) && to.some((item) => isSame(item, from ?? null))) {
    const list = document.createNode([]) as YAMLSeq;
    list.items = to.map((item) => (isSame(item, from ?? null) ? node : document.createNode(item)));
    return list;
  }
  const replacement = document.createNode(to);
  if (isScalar(node) || isAlias(node) || isMap(node) || isSeq(node)) {
    Object.assign(replacement, { comment: node.comment, commentBefore: node.commentBefore });
    if (!isAlias(node) && node.anchor) Object.assign(replacement, { anchor: node.anchor });
  }
  return replacement;
}

function patchMap(document: Document, map: YAMLMap, from: JsonObject, to: JsonObject): YAMLMap {
  const [fromKeys, toKeys] = [Object.keys(from), Object.keys(to)];
  const findPair = (key: string) =>
    map.items.find((pair) => `${isScalar(pair.key) && pair.key.value}` === key);
  const previous = new Map(Object.entries(from));
  for (const [index, key] of fromKeys.entries()) {
    if (Object.hasOwn(to, key)) continue;
    const [pair, successor] = [findPair(key), toKeys[index]];
    const isRenamed =
      successor !== undefined && !previous.has(successor) && isObject(from[key]) && isObject(to[successor]);
    if (pair && isRenamed && isScalar(pair.key)) {
      pair.key.value = successor;
      previous.set(successor, from[key] ?? null);
    } else if (pair) map.items.splice(map.items.indexOf(pair), 1);
    // It comes from a merge key, and null removes it.
    else map.add(document.createPair(key, null));
  }
  for (const [key, value] of Object.entries(to)) {
    const pair = findPair(key);
    if (pair) pair.value = patchNode(document, pair.value, previous.get(key), value);
    else if (!isSame(previous.get(key) ?? null, value)) map.add(document.createPair(key, value));
  }
  return map;
}

/** Items that are unchanged keep their nodes wherever they move; the rest are patched in order. */
function patchList(document: Document, list: YAMLSeq, from: Json[], to: Json[]): YAMLSeq {
  const unused = new Set(from.keys());
  const takeIndex = (isMatch: (index: number) => boolean): number | undefined => {
    const index = [...unused].find(isMatch);
    if (index !== undefined) unused.delete(index);
    return index;
  };
  const exact = to.map((item) => takeIndex((index) => isSame(from[index] ?? null, item)));
  list.items = to.map((item, position) => {
    const index = exact[position] ?? takeIndex(() => true);
    return index === undefined
      ? document.createNode(item)
      : patchNode(document, list.items[index], from[index], item);
  });
  return list;
}

/** The short form's keys all go when it is expanded, so their comments move to the top. */
function moveCommentsToTop(document: Document): void {
  const comments: (string | null | undefined)[] = [document.commentBefore];
  visit(document, {
    Node: (_, node) => {
      comments.push(node.commentBefore, node.comment);
      node.commentBefore = node.comment = undefined;
    },
  });
  document.commentBefore = comments.filter(Boolean).join("\n") || null;
}

function collectAnchors(document: Document): Map<string, Node> {
  const anchored = new Map<string, Node>();
  visit(document, { Value: (_, node) => void (node.anchor && anchored.set(node.anchor, node)) });
  return anchored;
}

/** Where an anchored part was removed, its first alias takes its place. */
function inlineOrphanedAliases(document: Document, anchored: Map<string, Node>): void {
  const kept = collectAnchors(document);
  visit(document, {
    Alias: (_, { source }) => {
      const original = kept.has(source) ? undefined : anchored.get(source);
      if (original) kept.set(source, original);
      return original;
    },
  });
}

/** `readText` is the engine's reader, which has the last word on what a text means. */
export function patchText(
  source: Source,
  scenario: JsonObject,
  readText: (text: string) => JsonObject,
): string {
  if (isSame(source.scenario, scenario)) return source.text;
  if (isJsonText(source.text)) return formatJson(scenario);
  const options = {
    lineWidth: 0,
    flowCollectionPadding: source.text.includes("{ "),
    indentSeq: !/^- /m.test(source.text),
  };
  let text = source.text;
  // A change to an anchored value also reaches its aliases, which the second pass puts back.
  for (let pass = 0; pass < 2; pass++) {
    const [document, from] = [parseDocument(text), readText(text)];
    if ("baseline_rps" in from) moveCommentsToTop(document);
    const anchored = collectAnchors(document);
    patchNode(document, document.contents, from, scenario);
    inlineOrphanedAliases(document, anchored);
    text = document.toString(options);
  }
  return text;
}
