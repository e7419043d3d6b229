import type { SessionPlace } from "../bindings/interfaces/exports/takeback-core-checkouts.js";
import type { Beginning, Caller } from "../bindings/interfaces/exports/takeback-core-sessions.js";
import type { Problem } from "../bindings/interfaces/takeback-core-types.js";
import type { Runtime } from "./component.js";
import { problemOf } from "./errors.js";
import { withFacts } from "./facts.js";

/**
 * Puts a notice into the agent's context. The notice counts as sent once this returns or resolves; if it throws, the
 * next `announce` offers the notice again.
 */
export type Deliver = (notice: string) => unknown;

/**
 * One agent's context. Each method calls `deliver` if there is a notice for the agent, and resolves to a list of
 * problems, such as a ledger that could not be read.
 */
export class Session {
  /** @internal */
  constructor(
    private readonly runtime: Runtime,
    private readonly caller: Caller,
  ) {}

  /** Call this when the context is new. */
  start(deliver: Deliver): Promise<Problem[]> {
    return this.visit(deliver, { tag: "fresh" });
  }

  /**
   * Call this for a resumed session or a fork.
   *
   * `transcriptHead` is the first lines of its transcript. Their earliest `timestamp` tells when a fork began, and so
   * which withdrawals it has missed. If they hold no timestamp yet, call this again once they do. After 50 calls
   * without one, the fork is taken to have begun at the first call.
   */
  resume(deliver: Deliver, transcriptHead = ""): Promise<Problem[]> {
    return this.visit(deliver, { tag: "continued", val: transcriptHead });
  }

  /** Call this once the context has been summarised, which drops earlier notices. */
  compacted(deliver: Deliver): Promise<Problem[]> {
    return this.visit(deliver, { tag: "compacted" });
  }

  /** Call this after every tool result, failed ones too. */
  announce(deliver: Deliver): Promise<Problem[]> {
    return this.visit(deliver);
  }

  private async visit(deliver: Deliver, beginning?: Beginning): Promise<Problem[]> {
    const { agent } = this.caller;
    const { project, checkout } = this.locate(beginning?.tag === "continued");
    const caller = { ...this.caller, project };
    // A session creates no file in the repository tier, so a sparse checkout needs no guard here.
    const store = this.runtime.store(checkout);
    const call = this.runtime.callsWith(store);
    const outboxProblems = problemsOf(() =>
      withFacts((facts) => call(({ checkouts }) => checkouts.carryOwnOutbox(checkout, facts))),
    );
    const { notice, mark, problems } = call(({ sessions }) =>
      beginning ? sessions.start(caller, beginning) : sessions.announce(caller),
    );
    if (notice) {
      try {
        await deliver(notice.text);
      } catch (error) {
        call(({ sessions }) => sessions.release(agent, notice.ticket));
        throw error;
      }
      call(({ sessions }) => sessions.acknowledge(agent, notice.ticket));
    }
    // The mark's modification time is how `takeback status` knows that the agent is still running.
    return [...outboxProblems, ...problems, ...problemsOf(() => store.touch("machine", mark))];
  }

  /** Where the agent reads its withdrawals. That is the project it began in, which need not be the one that is open. */
  private locate(rereadRemotes: boolean): SessionPlace {
    const { agent, parent, project } = this.caller;
    const call = this.runtime.callsWith(this.runtime.store(project));
    const mark = call(({ sessions }) => sessions.recall(agent, parent));
    if (!mark) return { project, checkout: project };
    return withFacts((facts) =>
      call(({ checkouts }) => checkouts.locateSession(mark, project.root, rereadRemotes, facts)),
    ).place!;
  }
}

/** Runs `chore` and returns its failure as a problem, so that the failure cannot hold back a notice. */
function problemsOf(chore: () => unknown): Problem[] {
  try {
    chore();
    return [];
  } catch (error) {
    return [problemOf(error)];
  }
}
