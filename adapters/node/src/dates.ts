/** `T` with a `Date` for each timestamp. The bindings give it as a `bigint`, which `JSON.stringify` refuses. */
export type Dated<T> = T extends bigint ? Date : T extends object ? { [K in keyof T]: Dated<T[K]> } : T;

/** Replaces every `bigint` in `value` with a `Date`. The results that we convert hold no other 64-bit integer. */
export function dated<T>(value: T): Dated<T>;
export function dated(value: unknown): unknown {
  if (typeof value === "bigint") return new Date(Number(value));
  if (Array.isArray(value)) return value.map((item: unknown) => dated(item));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, dated(item)]));
}
