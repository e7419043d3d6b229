/** Answers the component's questions about git and the file system. `wit/checkouts.wit` defines each probe. */

import { lstatSync, readFileSync, realpathSync, statSync } from "node:fs";

import type { Fact, Question } from "../bindings/interfaces/exports/takeback-core-checkouts.js";
import { git } from "./git.js";

const SMALL_FILE_BYTES = 64 * 1024;
const FAILED = { succeeded: false, text: "" };

/** Calls a function of `checkouts` with more and more facts, and returns its first reply that has no questions. */
export function withFacts<Reply extends { questions: Question[] }>(call: (facts: Fact[]) => Reply): Reply {
  const facts: Fact[] = [];
  for (;;) {
    const reply = call(facts);
    if (reply.questions.length === 0) return reply;
    for (const question of reply.questions) {
      try {
        facts.push({ question, ...answer(question) });
      } catch {
        facts.push({ question, ...FAILED });
      }
    }
  }
}

function answer({ probe, path, arguments: args }: Question): Omit<Fact, "question"> {
  switch (probe) {
    case "git":
      return git(path, args);
    case "real-path":
      return { succeeded: true, text: realpathSync.native(path) };
    case "small-file": {
      const stats = statSync(path);
      if (!stats.isFile() || stats.size > SMALL_FILE_BYTES) return FAILED;
      return { succeeded: true, text: readFileSync(path, "utf8") };
    }
    case "is-folder":
      return { succeeded: statSync(path).isDirectory(), text: "" };
    case "is-link":
      return { succeeded: lstatSync(path).isSymbolicLink(), text: "" };
  }
}
