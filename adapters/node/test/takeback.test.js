// What is particular to this package. tests/conformance has what every host must do.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { InvalidInputError, open, TrapError } from "takeback";

import { Store } from "../dist/store.js";

/** A folder with the empty project `app` in it, and a function that opens that. */
function scratch(context) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "takeback-")));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  const [app, stateHome] = [join(folder, "app"), join(folder, "state")];
  fs.mkdirSync(app);
  return { folder, app, stateHome, openApp: (options) => open(app, { stateHome, ...options }) };
}

function withEnvironment(context, variables) {
  const before = process.env;
  context.after(() => (process.env = before));
  process.env = { ...before, ...variables };
}

test("results are plain data, with dates", async (context) => {
  const t = await scratch(context).openApp();
  t.withdraw("half a pair: \ud83d", { because: "a test" });
  const [row] = t.list().withdrawals;
  assert.equal(row.claim, "half a pair: \ufffd");
  assert.equal(+row.withdrawnAt, Date.parse(JSON.parse(row.json).withdrawnAt));
  const at = new Date("2020-01-02T03:04:05Z");
  t.apply("Do not stash", { at });
  assert.equal(JSON.parse(JSON.stringify(t.changes())).changes[0].at, at.toISOString());
});

test("bad input is an error that names it, and writes nothing", async (context) => {
  const { folder, openApp } = scratch(context);
  const t = await openApp();
  assert.throws(() => t.withdraw("", { because: "a test" }), InvalidInputError);
  assert.throws(() => t.withdraw("claim", {}), /expected a string/);
  assert.throws(() => t.withdraw("claim", { because: "a test", derived: "none" }), /derived must be an array/);
  assert.throws(() => t.withdraw("claim", { because: "a test", scope: "global" }), TypeError);
  assert.throws(() => t.apply("signal", { patterns: { prevents: ["run:x"] } }), /prevents/);
  await assert.rejects(open(join(folder, "missing")), { name: "InvalidInputError", code: "no-folder" });
  assert.deepEqual([t.list().withdrawals, t.changes().changes], [[], []]);
  assert.equal((await t.judge(join(folder, "missing"))).problems[0].code, "io");
});

test("a call is stopped at the time limit, and the next one works", async (context) => {
  const { openApp } = scratch(context);
  const [hasty, patient] = [await openApp({ timeLimit: 1 }), await openApp()];
  const isTimeLimit = (error) => error instanceof TrapError && error.code === "time-limit";
  assert.throws(() => hasty.vet("- Keep functions small.\n".repeat(500_000)), isTimeLimit);
  assert.deepEqual(patient.vet("Keep functions small."), []);
});

test("the environment names the machine tier, and not the repository", async (context) => {
  const { folder, app } = scratch(context);
  for (const name of ["app", "other"])
    execFileSync("git", ["init", "-q", name], { cwd: folder, env: { PATH: process.env.PATH } });
  withEnvironment(context, { LISA_STATE_HOME: join(folder, "moved"), GIT_DIR: join(folder, "other/.git") });
  const t = await open(app);
  assert.equal(t.project.gitDir, join(app, ".git"));
  t.withdraw("claim", { because: "a test" });
  assert.ok(fs.existsSync(join(folder, "moved/withdrawn-rulings.jsonl")));
});

test("announcing keeps a session's mark fresh", async (context) => {
  const { stateHome, openApp } = scratch(context);
  const session = (await openApp()).session("s");
  await session.start(assert.fail);
  const files = fs.readdirSync(stateHome, { recursive: true }).map((name) => join(stateHome, name));
  const marks = files.filter((file) => fs.statSync(file).isFile());
  marks.forEach((file) => fs.utimesSync(file, 0, 0));
  assert.deepEqual(await session.announce(assert.fail), []);
  assert.ok(marks.some((file) => fs.statSync(file).mtimeMs > 0));
});

test("watch reports a ledger that did not exist yet", async (context) => {
  const t = await scratch(context).openApp();
  await new Promise((resolve) => {
    context.after(t.watch(resolve));
    t.withdraw("claim", { because: "a test" });
  });
});

test("the store reaches nothing outside its two folders", (context) => {
  const { folder, app, stateHome } = scratch(context);
  const [store, outside] = [new Store(stateHome, app), join(folder, "outside")];
  fs.mkdirSync(outside);
  fs.writeFileSync(join(outside, "secret"), "secret");
  for (const tier of ["repository", "machine"]) {
    assert.deepEqual([store.create(tier, "own", "1"), store.create(tier, "own", "2")], [true, false]);
    fs.symlinkSync(outside, store.label(tier, "link"));
    for (const parent of ["../outside", "../../outside", outside, "link"]) {
      const name = `${parent}/secret`;
      const attempts = [
        () => store.read(tier, name),
        () => store.append(tier, name, "x", "process"),
        () => store.create(tier, `${parent}/new/file`, "x"),
        () => store.entries(tier, parent),
        () => store.rename(tier, "own", name),
        () => store.rename(tier, name, "taken"),
        () => store.remove(tier, name),
      ];
      for (const attempt of attempts) assert.throws(attempt, /leads out/);
    }
    assert.deepEqual([store.rename(tier, "own", "a/b"), store.rename(tier, "own", "a/b")], [true, false]);
    assert.deepEqual(store.read(tier, "a/b"), { tag: "text", val: "1" });
  }
  assert.deepEqual(fs.readdirSync(outside), ["secret"]);
  assert.equal(fs.readFileSync(join(outside, "secret"), "utf8"), "secret");
});
