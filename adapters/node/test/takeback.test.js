// Tests of what only this package does. tests/conformance has the cases that every host must pass.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { InvalidInputError, open, TrapError } from "takeback";

import { Store } from "../dist/store.js";

/** Makes a temporary folder with the empty project `app` in it. `openApp` opens that project. */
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

test("a rule's patterns come back under every flag", async (context) => {
  const t = await scratch(context).openApp();
  const patterns = { when: ["run:ship"], require: ["run:lint", "ok:test"], unless: ["user:hotfix"], if: ["run:build"] };
  t.apply("Check what you ship", { patterns });
  const empty = { prevent: [], allow: [], since: [], then: [], waste: [], consult: [] };
  assert.deepEqual(t.changes().changes[0].patterns, { ...empty, ...patterns });
  assert.deepEqual(t.report().changes[0].change, t.changes().changes[0]);
});

test("bad input is an error that names it, and writes nothing", async (context) => {
  const { folder, openApp } = scratch(context);
  const t = await openApp();
  assert.throws(() => t.withdraw("", { because: "a test" }), InvalidInputError);
  assert.throws(() => t.withdraw("claim", {}), /expected a string/);
  assert.throws(() => t.withdraw("claim", { because: "a test", derived: "none" }), /derived must be an array/);
  assert.throws(() => t.withdraw("claim", { because: "a test", scope: "global" }), TypeError);
  assert.throws(() => t.withdraw("claim", { because: "a test", local: "yes" }), /local must be true or false/);
  assert.throws(() => t.apply("signal", { patterns: { prevents: ["run:x"] } }), /prevents/);
  await assert.rejects(open(join(folder, "missing")), { name: "InvalidInputError", code: "no-folder" });
  assert.deepEqual([t.list().withdrawals, t.changes().changes], [[], []]);
  assert.equal((await t.judge(join(folder, "missing"))).problems[0].code, "io");
});

test("every method warns of an option that it does not know, and of no other", async (context) => {
  const { openApp } = scratch(context);
  const warn = context.mock.method(process, "emitWarning", () => {});
  const t = await openApp({ typo: 1, timeLimit: 60_000 });
  const { id } = t.withdraw("claim", { because: "a test", local: true, match: ["a phrasing"], typo: 1 });
  t.reinstate(id, { because: "a test", typo: 1 });
  t.list({ all: true, typo: 1 });
  t.session("s", { surface: "test", typo: 1 });
  t.note("signal", { location: "AGENTS.md", typo: 1 });
  const { obsId } = t.apply("Do not stash", { producer: "test", typo: 1 });
  t.amend(obsId, { text: "Never stash", typo: 1 });
  await t.judge({ session: "s", entries: [], ended: true, typo: 1 });
  t.vet("Keep functions small.", { scope: "file", typo: 1 });
  const methods = "open,withdraw,reinstate,list,session,note,apply,amend,a log for judge,vet".split(",");
  assert.deepEqual(
    warn.mock.calls.map((call) => call.arguments[0]),
    methods.map((method) => `takeback: ${method} has no option "typo", and ignores it`),
  );
});

test("a checkout that becomes sparse while it is open is guarded", async (context) => {
  const { app, openApp } = scratch(context);
  const git = (...args) => execFileSync("git", args, { cwd: app, env: { PATH: process.env.PATH } });
  git("init", "-q");
  const t = await openApp();
  t.withdraw("committed", { because: "a test" });
  git("add", ".lisa");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "ledger");
  git("sparse-checkout", "set", "src");
  const { tiers, warnings } = t.withdraw("later", { because: "a test" });
  assert.deepEqual(tiers, ["machine"]);
  assert.match(warnings[0].message, /git sparse-checkout add \.lisa/);
  assert.ok(!fs.existsSync(join(app, ".lisa")));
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

for (const folder of ["withdrawn", "findings"]) {
  test(`watch reports a new row file in ${folder}`, async (context) => {
    const t = await scratch(context).openApp();
    const rows = join(t.project.root, ".lisa", folder);
    fs.mkdirSync(rows, { recursive: true });
    await new Promise((resolve) => {
      context.after(t.watch(resolve));
      setTimeout(() => fs.writeFileSync(join(rows, "row.jsonl"), "{}\n"), 50);
    });
  });
}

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
