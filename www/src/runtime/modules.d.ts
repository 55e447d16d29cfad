// What these point at is chosen for each bundle, in tooling/engine-modules.ts.

declare module "#glue" {
  export function initSync(options: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
  export function __wbg_reset_state(): void;
  export class Task {}
}

declare module "#host" {
  export const host: import("./protocol.ts").Host;
}

declare module "#wasm-url" {
  const url: string;
  export default url;
}

declare module "#wasm-gzip-base64" {
  const text: string;
  export default text;
}

declare module "#node-worker-source" {
  const source: string;
  export default source;
}

declare module "#wasm-packed-base64" {
  const text: string;
  export default text;
}

declare module "#packer-base64" {
  const text: string;
  export default text;
}
