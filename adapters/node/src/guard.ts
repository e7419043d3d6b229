/** Asks the component's guards about each step of one session. */

import type * as wit from "../bindings/interfaces/exports/takeback-core-guards.js";
import type { Problem, Project } from "../bindings/interfaces/takeback-core-types.js";
import type { Call, Runtime } from "./component.js";
import { StoreError } from "./errors.js";
import { withFacts } from "./facts.js";
import { lookAt, taskFiles } from "./files.js";
import { warnOfUnknown } from "./options.js";

/** A call to a tool, named as one of the supported clients names it. */
export interface ToolCall {
  /** Such as `Bash`, `Edit` or `Write`. */
  name: string;
  /** The arguments, such as `{ command: "make lint" }`. */
  input: Record<string, unknown>;
  /** What links a call to its result. Without it, the name and the input do. */
  id?: string;
  /** The folder that the agent is in. The default is the project's root. */
  folder?: string;
}

export interface Decision {
  /** With `warn`, run the call. With `refuse`, do not run it, or send the stopping agent back to work. */
  action: "pass" | "warn" | "refuse";
  /** What to tell the agent, unless the action is `pass`. */
  message?: string;
  /** Why all guards are off, if the rules could not be read. */
  problems: Problem[];
}

/** The guards of one session, which its subagents share. Tell it each prompt and result, and ask it before each call. */
export class Guard {
  /** The state is kept as bytes, because a trap in any other call would destroy a resource. */
  private saved?: Uint8Array;
  private reportsPrompts = false;

  /** @internal */
  constructor(
    private readonly runtime: Runtime,
    private readonly project: Project,
    private readonly session: string,
    private isBeginning: boolean,
  ) {}

  /** Call this with each prompt of the person. If the first step is no prompt, the person may have allowed anything. */
  reportPrompt(text: string): void {
    this.reportsPrompts = true;
    this.step((guard, call) => call(() => guard.reportPrompt(text)));
  }

  /** Call this before a tool runs. */
  checkCall(toolCall: ToolCall): Decision {
    const request = toWitCall(toolCall);
    return this.decide((guard, call) => {
      const files = call(() => guard.filesToCheck(request)).flatMap((path) => lookAt(path) ?? []);
      return call(() => guard.checkCall(request, files));
    });
  }

  /** Call this after a tool has run, also when it failed. */
  reportResult(toolCall: ToolCall, { succeeded, output, ...unknown }: wit.ToolResult = {}): void {
    warnOfUnknown("reportResult", unknown);
    const request = toWitCall(toolCall);
    this.step((guard, call) => call(() => guard.reportResult(request, { succeeded, output })));
  }

  /** Call this when the main agent would end its turn. */
  checkStop(lastMessage?: string): Decision {
    return this.decide((guard, call) => call(() => guard.checkStop(lastMessage)));
  }

  private decide(ask: (guard: wit.SessionGuard, call: Call) => wit.Decision): Decision {
    const { result, problems } = this.step(ask);
    return { action: result.tag, message: result.tag === "pass" ? undefined : result.val, problems };
  }

  private step<T>(use: (guard: wit.SessionGuard, call: Call) => T): { result: T; problems: Problem[] } {
    const { project, saved, isBeginning } = this;
    // A step that fails has missed an event. The guards then start anew, and take it that any duty may have been met.
    [this.saved, this.isBeginning] = [undefined, false];
    // A guard creates no file in the repository tier, so a sparse checkout does not matter here.
    const call = this.runtime.callsWith(this.runtime.store(project));
    const guard = call(
      ({ guards }) =>
        (saved && guards.SessionGuard.restore(saved)) ?? new guards.SessionGuard(this.session, project.root),
    );
    const problems = this.load(guard, call, isBeginning);
    const result = use(guard, call);
    this.saved = call(() => guard.save());
    call(() => guard[Symbol.dispose]());
    return { result, problems };
  }

  /** Gives `guard` the project's guards, worktrees and tasks as they are now. */
  private load(guard: wit.SessionGuard, call: Call, isBeginning: boolean): Problem[] {
    const { project } = this;
    try {
      if (call(() => guard.loadGuards(project, isBeginning, this.reportsPrompts)) === 0) return [];
    } catch (error) {
      if (error instanceof StoreError) return [error.problem];
      throw error;
    }
    const { roots } = withFacts((facts) => call(({ checkouts }) => checkouts.findWorktrees(project, facts)));
    call(() => guard.addWorktrees(roots));
    if (call(() => guard.needsTaskFiles())) {
      const files = taskFiles(call, project);
      call(() => guard.setTaskFiles(files));
    }
    return [];
  }
}

function toWitCall({ name, input, id, folder, ...unknown }: ToolCall): wit.ToolCall {
  warnOfUnknown("a tool call", unknown);
  if (typeof input !== "object" || input === null) throw new TypeError("input must be an object");
  return { name, input: JSON.stringify(input), id, folder };
}
