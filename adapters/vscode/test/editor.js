// Starts code-server with the packaged extension, and a Chromium that can reach nothing else.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "git.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Opens the current folder, and closes everything when the test `t` ends. */
export async function openEditor(t, { codeServer, vsix }) {
  const data = join(homedir(), "editor");
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User/settings.json"), JSON.stringify(SETTINGS));
  // The first entry of PATH is the built `takeback`, which the extension must not need.
  const path = [join(codeServer, "bin"), ...process.env.PATH.split(":").slice(1)].join(":");
  const env = { ...process.env, PATH: path, EXTENSIONS_GALLERY: "{}" };
  const folders = ["--user-data-dir", data, "--extensions-dir", join(data, "extensions")];
  execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const flags = [...folders, ...quiet, "--auth", "none", "--bind-addr", "127.0.0.1:0"];
  const server = spawn("code-server", flags, { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  t.after(async () => {
    if (server.exitCode !== null) return;
    process.kill(-server.pid, "SIGKILL");
    await once(server, "exit");
  });
  const address = await addressOf(server);

  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1000, height: 520 } });
  page.setDefaultTimeout(120_000);
  await page.goto(`${address}?folder=${encodeURIComponent(process.cwd())}`);
  return page;
}

async function addressOf(server) {
  for await (const line of createInterface({ input: server.stdout })) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) {
      server.stdout.resume();
      return address;
    }
  }
  throw new Error("code-server ended before it listened");
}
