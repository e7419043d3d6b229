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
await Promise.all(["bindings", "dist"].map((folder) => rm(folder, { recursive: true, force: true })));
await writeFiles(files);
await copyFile("../../LICENSE", "LICENSE");
