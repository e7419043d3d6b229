import { statSync } from "node:fs";

import type { Store } from "./store.js";

const INTERVAL_MS = 500;

/** Polls, because these files and their folders come and go, which `fs.watch` does not survive. */
export function watch(store: Store, listener: () => void): () => void {
  const files = [
    store.label("repository", "WITHDRAWN.jsonl"),
    store.label("repository", "FINDINGS.jsonl"),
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
