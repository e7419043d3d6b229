/** Runs the component under a time limit, and turns what it throws into this package's errors. */

import { randomBytes } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { createContext, Script } from "node:vm";

import type { Error as GuestError, Project } from "../bindings/interfaces/takeback-core-types.js";
import { type ImportObject, instantiate, type Root } from "../bindings/takeback.js";
import { hasCode, InvalidInputError, StoreError, TakebackError, TrapError } from "./errors.js";
import { withFacts } from "./facts.js";
import { Store } from "./store.js";

type Modules = Map<string, WebAssembly.Module>;

/** Runs `use` on the component's exports, under the time limit. */
export type Call = <T>(use: (guest: Root) => T) => T;

export const DEFAULT_TIME_LIMIT_MS = 120_000;

let shared: Promise<Instance> | undefined;

/** An instance of the component, with the machine tier's folder and the time limit for its calls. */
export class Runtime {
  private constructor(
    private readonly instance: Instance,
    private readonly stateHome: string,
    private readonly timeLimit: number,
  ) {}

  static async load(stateHome: string, timeLimit: number): Promise<Runtime> {
    shared ??= compile().then((modules) => new Instance(modules));
    return new Runtime(await shared, stateHome, timeLimit);
  }

  /**
   * A copy of this runtime with an instance of its own. A trap destroys an instance, so a resource that is held across
   * an `await` must not live in the instance that other callers share.
   */
  apart(): Runtime {
    return new Runtime(new Instance(this.instance.modules), this.stateHome, this.timeLimit);
  }

  /** The project that `folder`, an absolute path, is in. */
  findProject(folder: string): Project {
    const call = this.callsWithoutProject();
    return withFacts((facts) => call(({ checkouts }) => checkouts.findProject(folder, facts))).project!;
  }

  store({ root }: Project): Store {
    return new Store(this.stateHome, root);
  }

  /** Calls with both tiers of `project`. The store refuses the files that a sparse checkout leaves out at present. */
  calls(project: Project): Call {
    const call = this.callsWithoutProject();
    const { refusals } = withFacts((facts) => call(({ checkouts }) => checkouts.findRefusals(project, facts)));
    return this.callsWith(new Store(this.stateHome, project.root, refusals));
  }

  /** Calls with this very store. Unlike `calls`, it does not look for a sparse checkout. */
  callsWith(store: Store): Call {
    return (use) => this.instance.call(store, this.timeLimit, use);
  }

  /** For the short calls that prepare the user's. Their time limit is not the user's, which may be very small. */
  private callsWithoutProject(): Call {
    return (use) => this.instance.call(new Store(this.stateHome), DEFAULT_TIME_LIMIT_MS, use);
  }
}

/** One instance of the component. Making one costs far more than a call, so it is replaced only after a trap. */
class Instance {
  private guest?: Root;
  private store!: Store;

  constructor(readonly modules: Modules) {}

  call<T>(store: Store, timeLimit: number, use: (guest: Root) => T): T {
    this.store = store;
    const guest = (this.guest ??= instantiate(
      (name) => this.modules.get(name)!,
      imports(() => this.store),
    ));
    try {
      return within(timeLimit, () => use(guest));
    } catch (error) {
      const { tag, val } = error as GuestError;
      if (tag === "invalid-input") throw new InvalidInputError(val);
      if (tag === "store-failed") throw new StoreError(val);
      if (tag === "other") throw new TakebackError(val);
      this.guest = undefined;
      throw asTrap(error) ?? error;
    }
  }
}

async function compile(): Promise<Modules> {
  const folder = new URL("../bindings/", import.meta.url);
  const names = (await readdir(folder)).filter((name) => name.endsWith(".wasm"));
  const load = async (name: string) =>
    [name, await WebAssembly.compile(await readFile(new URL(name, folder)))] as const;
  return new Map(await Promise.all(names.map(load)));
}

function imports(store: () => Store): ImportObject {
  // The cast is needed because jco's types put a version in each import's name, while its generated code does not.
  return {
    "takeback:core/store": {
      label: (...args) => store().label(...args),
      read: (...args) => fallible(() => store().read(...args)),
      append: (...args) => fallible(() => store().append(...args)),
      create: (...args) => fallible(() => store().create(...args)),
      rename: (...args) => fallible(() => store().rename(...args)),
      remove: (...args) => fallible(() => store().remove(...args)),
      entries: (...args) => fallible(() => store().entries(...args)),
    } satisfies ImportObject["takeback:core/store@0.1.0"],
    "wasi:clocks/wall-clock": {
      now() {
        const now = Date.now();
        return { seconds: BigInt(Math.floor(now / 1000)), nanoseconds: (now % 1000) * 1e6 };
      },
    },
    "wasi:random/random": { getRandomU64: () => randomBytes(8).readBigUInt64LE() },
  } as unknown as ImportObject;
}

/** Turns an exception into the import's error result. jco takes that from `payload`, and traps if there is none. */
function fallible<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw Object.assign(error as Error, { payload: (error as Error).message });
  }
}

const watched = { script: new Script("action()"), context: createContext() };

/** Runs `action` for at most `timeout` milliseconds. Only a `vm` timeout can stop WebAssembly on this thread. */
function within<T>(timeout: number, action: () => T): T {
  watched.context.action = action;
  try {
    return watched.script.runInContext(watched.context, { timeout, displayErrors: false }) as T;
  } finally {
    watched.context.action = undefined;
  }
}

function asTrap(cause: unknown): TrapError | undefined {
  if (hasCode(cause, "ERR_SCRIPT_EXECUTION_TIMEOUT")) {
    return new TrapError({ code: "time-limit", message: "the component was stopped at its time limit" });
  }
  // A stack overflow is a `RangeError`.
  if (cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError) {
    const help = "this is a bug in takeback; please report it with the input that caused it";
    return new TrapError({ code: "trap", message: `the component crashed: ${cause.message}`, help }, { cause });
  }
  return undefined;
}
