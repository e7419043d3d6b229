/** Runs the component under a time limit, and turns what it throws into this package's errors. */

import { randomBytes } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { createContext, Script } from "node:vm";

import type { Error as Refusal, Project } from "../bindings/interfaces/takeback-core-types.js";
import { type ImportObject, instantiate, type Root } from "../bindings/takeback.js";
import { hasCode, InvalidInputError, StoreError, TakebackError, TrapError } from "./errors.js";
import { Store } from "./store.js";

type Modules = Map<string, WebAssembly.Module>;

/** Calls the component's exports, with one project's store. */
export type Call = <T>(use: (guest: Root) => T) => T;

let shared: Promise<Instance> | undefined;

/** The component, and what its calls are given. */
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

  /** The same with an instance of its own, for a resource that must outlive an `await` and other callers' traps. */
  apart(): Runtime {
    return new Runtime(new Instance(this.instance.modules), this.stateHome, this.timeLimit);
  }

  store({ root }: Project): Store {
    return new Store(this.stateHome, root);
  }

  calls(project: Project): Call {
    return (use) => this.instance.call(this.store(project), this.timeLimit, use);
  }
}

/** Making an instance costs far more than a call, so one is kept until a call fails to return. */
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
      const { tag, val } = error as Refusal;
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
  // jco's types name each import with its version, and its code looks them up without.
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

/** jco passes on the `payload` of what an import throws as its error, and traps without one. */
function fallible<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw Object.assign(error as Error, { payload: (error as Error).message });
  }
}

const watched = { script: new Script("action()"), context: createContext() };

/** A script's timeout is the one way to stop WebAssembly on the thread that runs it. */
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
