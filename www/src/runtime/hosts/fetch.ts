import url from "#wasm-url";
import { browserHost } from "./browser.ts";

export const host = browserHost(async () => {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The simulator could not be fetched (status ${response.status}).`);
  // Streaming needs this type, which not every file server sends. Only the real response is cached compiled.
  const headers = { "content-type": "application/wasm" };
  const isTyped = response.headers.get("content-type") === headers["content-type"];
  return WebAssembly.compileStreaming(isTyped ? response : new Response(response.body, { headers }));
});
