import type { Problem } from "../bindings/interfaces/takeback-core-types.js";

/** Why a call failed. */
export class TakebackError extends Error {
  /** A stable name in kebab case, such as `time-limit`. */
  readonly code: string;
  /** The cause, the next step and the file concerned. */
  readonly problem: Problem;

  constructor(problem: Problem, options?: ErrorOptions) {
    super(problem.help === undefined ? problem.message : `${problem.message}; ${problem.help}`, options);
    this.code = problem.code;
    this.problem = problem;
  }
}

/** The input has to change. Nothing was written. */
export class InvalidInputError extends TakebackError {
  override readonly name = "InvalidInputError";
}

/** A file could not be read or written. The message says what was kept. */
export class StoreError extends TakebackError {
  override readonly name = "StoreError";
}

/** The component met a limit, or crashed. The next call gets a new instance. */
export class TrapError extends TakebackError {
  override readonly name = "TrapError";
}

/** Whether `error` has one of Node's error `codes`. `instanceof Error` would miss an error from a `vm` context. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}

/** Describes an error of the component or of a system call. Any other error is a bug, and is thrown again. */
export function problemOf(error: unknown): Problem {
  if (error instanceof TakebackError) return error.problem;
  if (error instanceof Error && "syscall" in error) return { code: "io", message: error.message };
  throw error;
}
