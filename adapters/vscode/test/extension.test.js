// Run by tests/embedders/editor.rs, in a scratch repository with a home of its own.
// SCREENSHOT names a file for the picture in docs/embedding.md.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import { openEditor } from "./editor.js";

const AGENTS = `# Working on this project

Keep functions small.

The build cache is safe to delete.

Staging shares its database with production.
`;

const takeback = (...args) => JSON.parse(execFileSync("takeback", [...args, "--json"], { encoding: "utf8" }));

test("the extension, in a real editor", async (t) => {
  writeFileSync("AGENTS.md", AGENTS);
  const page = await openEditor(t, { codeServer: process.env.CODE_SERVER, vsix: process.env.VSIX });
  const inView = (text) => page.getByRole("tree", { name: "takeback" }).getByRole("treeitem").filter({ hasText: text });
  const inProblems = (text) => page.locator(".markers-panel").getByRole("treeitem").filter({ hasText: text });
  const line = (text) => page.locator(".view-line", { hasText: text });
  const answer = async (question, text) => {
    await page.locator(".quick-input-widget").getByText(question).waitFor();
    await page.locator(".quick-input-box input").fill(text);
    await page.keyboard.press("Enter");
  };
  const command = async (name) => {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${name}`);
    await page.locator(".quick-input-list").getByRole("option", { name }).first().click();
  };

  await page.getByRole("button", { name: "takeback Section" }).click();
  await inView("Withdrawals").waitFor();
  await page.getByRole("treeitem", { name: "AGENTS.md" }).dblclick();
  await line("build cache").waitFor();
  // Wait until the editor has taken the focus. If it did so later, it would close the command palette.
  await page.locator(".editor-instance .monaco-editor.focused").waitFor();
  await command("View: Focus Problems");
  await page.getByText("No problems have been detected").first().waitFor();

  // Each step builds on the one before, so the first failure ends the test.
  t.diagnostic("a withdrawal from the command line marks its line in the open file");
  const because = "it holds the only copy of the index";
  takeback("withdraw", "The build cache is safe to delete", "--because", because, "--instead", "run bin/reindex first");
  await page.locator(".squiggly-warning").waitFor();
  await inProblems(because).waitFor();
  assert.match(await inProblems(because).innerText(), /Ln 5, Col 1[^]*Instead: run bin\/reindex first/);
  await inView("The build cache is safe to delete").waitFor();

  t.diagnostic("the view follows applied changes");
  takeback("note", "--applied", "Do not call pytest directly", "--location", "AGENTS.md", "--prevent", "run:pytest");
  await inView("Do not call pytest directly").waitFor();
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });

  t.diagnostic("Withdraw Selection writes a row that the command line reads");
  await line("Staging shares").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");
  await command("takeback: Withdraw Selection");
  await answer("What disproved it?", "they were split in March");
  await answer("What holds instead?", "");
  await inProblems("they were split in March").waitFor();
  const row = takeback("list").withdrawals.find((row) => row.because === "they were split in March");
  assert.equal(row.claim, "Staging shares its database with production.");

  t.diagnostic("reinstating from the view clears the warning");
  await inView("Staging shares").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Reinstate" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await answer("Why was the withdrawal wrong?", "the split was rolled back");
  await inProblems("they were split in March").waitFor({ state: "detached" });
  assert.equal(takeback("list").withdrawals.length, 1);

  t.diagnostic("a quick fix puts what holds instead in the copy's place");
  await line("build cache").click();
  await page.keyboard.press("Home");
  await command("Quick Fix...");
  await page.locator(".action-widget").getByText("Delete the withdrawn claim").waitFor();
  await page.keyboard.press("Enter");
  await line("run bin/reindex first.").waitFor();
  await inProblems(because).waitFor({ state: "detached" });

  t.diagnostic("unsaved wording is vetted");
  await line("Keep functions").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("\nIn this session the deploy failed twice.\n");
  await inProblems("session-only").waitFor();
});
