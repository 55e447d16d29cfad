// What ten times the duration or the rate costs, through the npm package. The wasm is warm, or its
// start-up would flatter the larger run.
import { readFileSync } from "node:fs";
import { simulate } from "../www/lib/node.js";
import { printRow, ROUNDS, typical } from "./rounds.js";

const FILES = ["storm", "shapes/hedging", "shapes/three-tiers", "shapes/a-day"];
const TIMES = ["duration_s", "at_s", "for_s"];
const SIZES = ["rps", "workers", "queue_size"];

const scaled = (scenario, keys, factor) =>
  JSON.parse(JSON.stringify(scenario), (key, value) => (keys.includes(key) ? value * factor : value));

const cpuSeconds = (scenario) =>
  typical(async () => {
    const started = process.cpuUsage();
    await simulate(scenario);
    const { user, system } = process.cpuUsage(started);
    return (user + system) / 1e6;
  });

printRow(`CPU time, median of ${ROUNDS}`, "as it is", "10x duration", "10x rate");
for (const file of FILES) {
  const scenario = JSON.parse(readFileSync(`bench/${file}.json`, "utf8"));
  await simulate(scenario);
  const usual = await cpuSeconds(scenario);
  const times = async (keys) => `${((await cpuSeconds(scaled(scenario, keys, 10))) / usual).toFixed(1)}x`;
  printRow(file, `${usual.toFixed(2)} s`, await times(TIMES), await times(SIZES));
}
