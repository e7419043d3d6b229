import { statSync } from "node:fs";

import type { Store } from "./store.js";

const INTERVAL_MS = 500;

/**
 * Calls `listener` when a ledger or a registry changes, until the returned function is called. It polls, because
 * `fs.watch` cannot follow a file that does not exist yet, or that git replaces.
 */
export function watch(store: Store, listener: () => void): () => void {
  const files = [
    store.label("repository", "WITHDRAWN.jsonl"),
    store.label("repository", "FINDINGS.jsonl"),
    store.label("repository", "withdrawn"),
    store.label("repository", "findings"),
    store.label("machine", "withdrawn-rulings.jsonl"),
    store.label("machine", "takeback/findings.jsonl"),
  ];
  const look = () => files.map(fingerprint).join();
  let seen = look();
  const timer = setInterval(() => {
    const before = seen;
    seen = look();
    if (seen !== before) listener();
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}

function fingerprint(file: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(file);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "";
  }
}
