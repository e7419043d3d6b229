/** Feeds transcripts and logs to the component's judge. */

import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";

import type * as wit from "../bindings/interfaces/exports/takeback-core-judging.js";
import type { Problem, Project } from "../bindings/interfaces/takeback-core-types.js";
import type { Call, Runtime } from "./component.js";
import type { Dated } from "./dates.js";
import { problemOf } from "./errors.js";
import { withFacts } from "./facts.js";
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

export async function judge(runtime: Runtime, project: Project, sources: (string | Log)[]): Promise<wit.Hearing> {
  const call = runtime.apart().calls(project);
  const { changes, problems } = call(({ findings }) => findings.changes(project));
  const { roots } = withFacts((facts) => call(({ checkouts }) => checkouts.findWorktrees(project, facts)));
  const request = { project, worktrees: roots, changes: changes.filter((change) => !change.ended) };
  const digests: wit.Digest[] = [];
  const unread: Problem[] = [];
  for (const source of sources) {
    if (typeof source === "string") {
      await digestFile(call, request, source).then(
        (digest) => digests.push(digest),
        (error) => unread.push({ ...problemOf(error), file: source }),
      );
    } else {
      digests.push(digestLog(call, request, source));
    }
  }
  const result = call(({ judging }) => judging.judge(request, digests));
  return { ...result, problems: [...problems, ...unread, ...result.problems] };
}

async function digestFile(call: Call, request: wit.Docket, name: string): Promise<wit.Digest> {
  const { size, mtimeMs: modified, birthtimeMs } = await stat(name, { bigint: true });
  const version = `${size} ${modified}`;
  const origin = { name, session: await realpath(name), version, created: birthtimeMs || undefined, modified };
  const [recalled] = call(({ judging }) => judging.recall(request, [origin]));
  if (recalled) return recalled;

  const scan = call(({ judging }) => judging.Scan.open(request, origin, new Uint32Array()));
  for await (const chunk of createReadStream(name, { encoding: "utf8", highWaterMark: 2 ** 20 })) {
    call(() => scan.push(chunk as string));
  }
  return call(({ judging }) => judging.Scan.finish(scan));
}

function digestLog(
  call: Call,
  request: wit.Docket,
  { session, name = session, folder, ended, entries, ...unknown }: Log,
): wit.Digest {
  warnOfUnknown("a log for judge", unknown);
  const timed = Array.from(entries, (entry) => ({ ...entry, time: entry.time && BigInt(entry.time.getTime()) }));
  const log = { session, folder, ended: ended ?? false, entries: timed };
  return call(({ judging }) => judging.digestLog(request, name, log));
}
