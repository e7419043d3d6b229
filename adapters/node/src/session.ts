import type { Beginning, Caller } from "../bindings/interfaces/exports/takeback-core-sessions.js";
import type { Problem } from "../bindings/interfaces/takeback-core-types.js";
import type { Runtime } from "./component.js";
import { problemOf } from "./errors.js";
import { hasOwnOutbox } from "./git.js";

/**
 * Puts a notice into the agent's context. The notice counts as sent once this returns or resolves; if it throws, the
 * next `announce` offers the notice again.
 */
export type Deliver = (notice: string) => unknown;

/** One agent's context. Each method resolves to what could not be read, and calls `deliver` only when there is news. */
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
   * Call this for a context that is older than this process. A fork is dated by the earliest `timestamp` in its
   * transcript's first lines. If they have none yet, call this again once they do: the greeting waits, for 50 calls.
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
    const { agent, parent } = this.caller;
    const recalled = this.runtime.calls(this.caller.project)(({ sessions }) => sessions.recall(agent, parent));
    const project = recalled?.project ?? this.caller.project;
    const caller = { ...this.caller, project };
    const call = this.runtime.calls(project);
    const uncarried = aside(() => hasOwnOutbox(project) && call(({ ledger }) => ledger.carryOutbox(project)));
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
    // A live agent is told from a dead one by the age of its mark.
    return [...uncarried, ...problems, ...aside(() => this.runtime.store(project).touch("machine", mark))];
  }
}

/** Does a chore whose failure must not hold back the news. */
function aside(chore: () => unknown): Problem[] {
  try {
    chore();
    return [];
  } catch (error) {
    return [problemOf(error)];
  }
}
