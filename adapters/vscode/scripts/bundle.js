// Bundles the extension and the Node package into one script, and copies the component's .wasm files beside it.
import { copyFile, cp, rm } from "node:fs/promises";

import { build } from "esbuild";

await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.cjs",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  // Editors load CommonJS, which has no `import.meta`.
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename);' },
});
await rm("bindings", { recursive: true, force: true });
await cp("../node/bindings", "bindings", { recursive: true, filter: (path) => /(bindings|\.wasm)$/.test(path) });
await copyFile("../../LICENSE", "LICENSE");
