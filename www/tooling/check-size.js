// Fails when the embed outgrows what a blog should be asked to load.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const LIMIT_BYTES = 400_000;
const bytes = gzipSync(readFileSync(new URL("../dist/embed.js", import.meta.url))).length;
console.log(`embed.js is ${bytes} bytes gzipped, and the limit is ${LIMIT_BYTES}`);
if (bytes > LIMIT_BYTES) process.exitCode = 1;
