import { expect, test } from "vitest";
import { readTyped } from "./json.ts";
import { follow, renumbered } from "./references.ts";
import { link, remove, rename, unlink } from "./structure.ts";

const parsed = (scenario: object) => JSON.parse(JSON.stringify(scenario));

const tiers = parsed({
  clients: { web: { target: "api", rps: 10 } },
  services: {
    api: { calls: [{ target: "cache" }, { target: "db" }] },
    "api-2": {},
    cache: {},
    db: { workers: 1 },
  },
  faults: {
    down: { target: "db", at_s: 1, for_s: 1, pause: true },
    surge: { target: "web", at_s: 1, for_s: 1, load_factor: 2 },
  },
  variants: [
    {
      set: { "services.db.workers": 2, "services.api.calls.1.retry.max_attempts": 1, "faults.down.for_s": 5 },
    },
    {
      set: {
        "faults.extra": { target: "db", restart: true },
        "faults.more.target": "db",
        "faults.more.pause": true,
      },
    },
    { set: { "services.api-2.workers": 3 } },
  ],
  controls: [{ path: "services.db.workers" }, { path: "clients.web.rps" }, { path: "faults.down.for_s" }],
  expect: ["services.db.wasted<=0", "outcome=recovered"],
});

test("renaming a service changes every mention of it and nothing else", () => {
  const expected = JSON.stringify(tiers).replaceAll(/\bdb\b/g, "store");
  expect(JSON.stringify(rename(tiers, "services", "db", "store"))).toBe(expected);
});

test("a name that only starts the same is left alone", () => {
  expect(rename(tiers, "services", "api", "edge").variants).toContainEqual({
    set: { "services.api-2.workers": 3 },
  });
});

test("a load fault follows its client, even where a service has the same name", () => {
  const twins = { ...tiers, services: { ...tiers.services, web: {} } };
  expect(rename(twins, "clients", "web", "app").faults).toMatchObject({ surge: { target: "app" } });
  expect(rename(twins, "services", "web", "site").faults).toMatchObject({ surge: { target: "web" } });
});

test("removing a service takes its calls, faults, changes, sliders and conditions with it", () => {
  expect(remove(tiers, "services", "db")).toEqual({
    clients: tiers.clients,
    services: { api: { calls: [{ target: "cache" }] }, "api-2": {}, cache: {} },
    faults: { surge: tiers.faults.surge },
    variants: [{ set: {} }, { set: {} }, tiers.variants[2]],
    controls: [{ path: "clients.web.rps" }],
    expect: ["outcome=recovered"],
  });
});

test("the clients of a removed service move to what it called", () => {
  expect(remove(tiers, "services", "api").clients).toEqual({ web: { target: "cache", rps: 10 } });
});

test("the callers of a removed service call its callees, in order and with their own policy", () => {
  const retry = { max_attempts: 2 };
  const scenario = parsed({
    services: {
      a: { calls: [{ target: "b", retry }, { target: "log" }] },
      b: { calls: [{ target: "cache" }, { target: "db" }, { target: "log" }] },
      cache: {},
      db: {},
      log: {},
    },
    controls: [
      { path: "services.a.calls.0.retry.max_attempts" },
      { path: "services.a.calls.1.retry.base_ms" },
    ],
  });
  expect(remove(scenario, "services", "b")).toEqual({
    services: {
      a: { calls: [{ target: "cache", retry }, { target: "db", retry }, { target: "log" }] },
      cache: {},
      db: {},
      log: {},
    },
    controls: [
      { path: "services.a.calls.0.retry.max_attempts" },
      { path: "services.a.calls.2.retry.base_ms" },
    ],
  });
});

test("paths follow a call when the one before it goes", () => {
  expect(JSON.stringify(unlink(tiers, "api", 0).variants)).toContain(
    "services.api.calls.0.retry.max_attempts",
  );
});

test("a path without an index gains one when its list grows", () => {
  const single = {
    services: { api: { calls: [{ target: "db" }] } },
    controls: [{ path: "services.api.calls.retry.base_ms" }],
  };
  expect(link(single, "services.api", "cache").scenario.controls).toEqual([
    { path: "services.api.calls.0.retry.base_ms" },
  ]);
  const wrapped = follow(
    { controls: [{ path: "clients.a.retry.base_ms" }] },
    renumbered("clients.a.retry", (index) => index + 1),
  );
  expect(wrapped.controls).toEqual([{ path: "clients.a.retry.1.base_ms" }]);
});

test("typed text becomes a number only where it can mean nothing else", () => {
  expect([" 1.", ".5", "1e3", "007", "1,5", "1e999", "", "lifo", "true"].map(readTyped)).toEqual([
    1,
    0.5,
    1000,
    7,
    "1,5",
    "1e999",
    null,
    "lifo",
    true,
  ]);
});
