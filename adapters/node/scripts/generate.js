// Writes what the package takes from the rest of the repository: the component with its bindings, and the licence.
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
