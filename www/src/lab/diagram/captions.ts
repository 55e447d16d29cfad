/** The few words that fit on a box, an arrow or a fault's bar. They repeat settings and judge nothing. */

import { asNumber, asObject, asText, type Json, type JsonObject } from "../edit/json.ts";
import { layersOf } from "../edit/layers.ts";
import { resolvedPolicy } from "../engine.ts";
import { count, duration, plural } from "../ui/format.ts";

function first(entry: JsonObject, captions: Record<string, (amount: number) => string>): string | undefined {
  for (const [key, caption] of Object.entries(captions)) {
    const amount = asNumber(entry[key]);
    if (amount !== undefined) return caption(amount);
  }
  return undefined;
}

export const clientCaption = (client: JsonObject): string =>
  first(client, {
    rps: (rate) => `${count(rate)} requests/s`,
    users: (users) => plural(users, "user"),
    requests: (items) => `batch of ${count(items)}`,
  }) ?? (client.traffic ? "recorded traffic" : "no traffic yet");

export function serviceCaption(service: JsonObject): string {
  const replicas = asNumber(service.replicas) ?? 1;
  const workers = first(service, {
    workers: (each) => (replicas > 1 ? `${replicas} × ` : "") + plural(each, "worker"),
  });
  const limit = first(asObject(service.rate_limit), {
    rps: (rate) => `limit ${count(rate)}/s`,
    tokens_per_min: (rate) => `${count(rate)} tokens/min`,
    requests_per_min: (rate) => `limit ${count(rate)}/min`,
  });
  const work = first(asObject(service.work), { mean_ms: duration, median_ms: duration });
  return workers ? [workers, work].filter(Boolean).join(", ") : (limit ?? "no limits");
}

const getAttemptLimits = (retry: Json | undefined): number[] =>
  layersOf(retry).map((layer) => asNumber(resolvedPolicy(layer).max_attempts) ?? Number.POSITIVE_INFINITY);

const formatLimit = (limit: number): string => (Number.isFinite(limit) ? String(limit) : "∞");

export function retryCaption(retry: Json | undefined): string {
  const limits = getAttemptLimits(retry);
  return limits.every((limit) => limit === 1)
    ? "1 attempt"
    : `${limits.map(formatLimit).join(" × ")} attempts`;
}

/** The most attempts for one call over all retry layers, such as `9×`. */
export function abbreviateRetryCaption(retry: Json | undefined): string {
  return `${formatLimit(getAttemptLimits(retry).reduce((product, limit) => product * limit, 1))}×`;
}

export function faultCaption(fault: JsonObject): string {
  const flags = { pause: "stall", restart: "restart", flush_cache: "cache flush" };
  const effect =
    first(fault, {
      fail_percent: (share) => `${count(share)}% fail`,
      slow_factor: (times) => `${count(times)}× slower`,
      capacity_percent: (share) => `${count(share)}% capacity`,
      load_factor: (times) => `${count(times)}× load`,
    }) ?? Object.entries(flags).find(([key]) => fault[key] === true)?.[1];
  return `${asText(fault.target) || "no target"}: ${effect ?? "no effect"}`;
}
