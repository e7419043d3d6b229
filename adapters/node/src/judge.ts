/** Feeds transcripts and logs to the component's judge. */

import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";

import type * as wit from "../bindings/interfaces/exports/takeback-core-judging.js";
import type { Judge, JudgmentList, Report } from "../bindings/interfaces/exports/takeback-core-verdicts.js";
import type { Problem, Project } from "../bindings/interfaces/takeback-core-types.js";
import type { Root } from "../bindings/takeback.js";
import type { Call, Runtime } from "./component.js";
import type { Dated } from "./dates.js";
import { problemOf } from "./errors.js";
import { withFacts } from "./facts.js";
import { taskFiles } from "./files.js";
import { warnOfUnknown } from "./options.js";

export type LogEntry = Dated<wit.LogEntry>;

/** A session, from a harness that has a log format of its own. */
export interface Log {
  session: string;
  /** The session's events, in the order they happened. */
  entries: Iterable<LogEntry>;
  /** The file name that evidence gives for this log. The default is `session`. */
  name?: string;
  /** The folder that the session began in. The default is the project's root. */
  folder?: string;
  /** Whether the session is over for good, so that `then` patterns can be decided. */
  ended?: boolean;
}

export async function judge(runtime: Runtime, project: Project, sources: (string | Log)[]): Promise<JudgmentList> {
  const call = runtime.apart().calls(project);
  const { rules, problems } = call(({ registry }) => registry.listRules(project));
  const { roots } = withFacts((facts) => call(({ checkouts }) => checkouts.findWorktrees(project, facts)));
  const tasks = taskFiles(call, project);
  const openJudge = ({ verdicts }: Root): Judge => {
    const opened = new verdicts.Judge(project, rules);
    opened.addWorktrees(roots);
    opened.setTaskFiles(tasks);
    return opened;
  };
  const main = call(openJudge);
  // Transcripts are read in another instance, so that a trap on one of them does not lose the other digests.
  const callReader = runtime.apart().callsWith(runtime.store(project));
  const addFile = async (name: string): Promise<void> => {
    const origin = await originOf(name);
    if (call(() => main.recall([origin]))[0]) return;
    const digest = await digestFile(callReader, openJudge, origin);
    call(() => main.addDigest(digest));
  };

  const unread: Problem[] = [];
  for (const source of sources) {
    if (typeof source === "string") {
      await addFile(source).catch((error) => unread.push({ ...problemOf(error), file: source }));
    } else {
      addLog(call, main, source);
    }
  }
  const result = call(() => main.judgeSessions());
  return { ...result, problems: [...problems, ...unread, ...result.problems] };
}

/** Adds up the verdicts that are kept on this machine. */
export function report({ registry, verdicts }: Root, project: Project): Report {
  const { rules, problems } = registry.listRules(project);
  const opened = new verdicts.Judge(project, rules);
  const result = opened.reportRules();
  opened[Symbol.dispose]();
  return { ...result, problems: [...problems, ...result.problems] };
}

async function originOf(name: string): Promise<wit.Origin> {
  const { size, mtimeMs: modified, birthtimeMs } = await stat(name, { bigint: true });
  const version = `${size} ${modified}`;
  return { name, session: await realpath(name), version, created: birthtimeMs || undefined, modified };
}

async function digestFile(call: Call, openJudge: (guest: Root) => Judge, origin: wit.Origin): Promise<wit.Digest> {
  const scan = call((guest) => {
    const opened = openJudge(guest);
    const begun = opened.openScan(origin, new Uint32Array());
    opened[Symbol.dispose]();
    return begun;
  });
  for await (const chunk of createReadStream(origin.name, { encoding: "utf8", highWaterMark: 2 ** 20 })) {
    call(() => scan.push(chunk as string));
  }
  return call(({ judging }) => judging.Scan.finish(scan));
}

function addLog(call: Call, to: Judge, { session, name = session, folder, ended, entries, ...unknown }: Log): void {
  warnOfUnknown("a log for judge", unknown);
  const timed = Array.from(entries, (entry) => ({ ...entry, time: entry.time && BigInt(entry.time.getTime()) }));
  const log = { session, folder, ended: ended ?? false, entries: timed };
  call(() => to.addDigest(to.digestLog(name, log)));
}
