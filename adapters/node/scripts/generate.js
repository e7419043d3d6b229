// Generates JavaScript bindings for the repository's component, and copies the licence into the package.
import { copyFile, rm } from "node:fs/promises";

import { transpile, writeFiles } from "@bytecodealliance/jco-transpile";

const { files } = await transpile("../../host/component/takeback.wasm", {
  name: "takeback",
  outDir: "bindings",
  instantiation: "sync",
  wasiShim: false,
  perfSyncFastPath: true,
});
// The bindings try `WebAssembly.promising` on each export, and ignore a failure. Where it is missing, V8 parses all of
// their source again to word each error, which takes seconds for every instance.
const script = new TextDecoder().decode(files["bindings/takeback.js"]);
files["bindings/takeback.js"] = script.replaceAll("WebAssembly.promising(", "WebAssembly.promising?.(");
await Promise.all(["bindings", "dist"].map((folder) => rm(folder, { recursive: true, force: true })));
await writeFiles(files);
await copyFile("../../LICENSE", "LICENSE");
