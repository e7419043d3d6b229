// Answers each request on standard input with one line of JSON. docs/embedding.md describes both.
import { createInterface } from "node:readline";

import { InvalidInputError, open, TakebackError } from "takeback";

const visit =
  (method) =>
  async (t, { session, undelivered, ...options }) => {
    let notice = null;
    const lost = new Error("the notice did not arrive");
    const deliver = async (text) => {
      if (undelivered) throw lost;
      notice = text.split("\n");
    };
    const visited = t.session(session, options)[method](deliver);
    await visited.catch((error) => error === lost || Promise.reject(error));
    return { notice };
  };
const noted = ({ obsId, tiers }) => ({ id: obsId, tiers });
const receipt = ({ warnings, ...rest }) => ({ ...rest, problems: warnings });

const calls = {
  withdraw: (t, { claim, ...options }) => receipt(t.withdraw(claim, options)),
  reinstate: (t, { id, ...options }) => receipt(t.reinstate(id, options)[0]),
  list(t, options) {
    const { withdrawals, problems } = t.list(options);
    return { withdrawals: withdrawals.map((row) => JSON.parse(row.json)), problems };
  },
  start: visit("start"),
  resume: visit("resume"),
  compacted: visit("compacted"),
  announce: visit("announce"),
  scan: (t, { text }) => ({ copies: t.scan(text).copies.map(({ id, start }) => ({ id, line: start.line })) }),
  note: (t, { signal, ...options }) => noted(t.note(signal, options)),
  apply: (t, { signal, at, ...options }) => noted(t.apply(signal, { ...options, at: at && new Date(at) })),
  amend: (t, { id, ...options }) => noted(t.amend(id, options)),
  judge(t, { transcript, log }) {
    const entries = log?.entries.map((entry) => ({ ...entry, time: new Date(entry.time) }));
    return t.judge(log ? { ...log, name: transcript, entries } : transcript);
  },
  report(t) {
    const { changes, problems } = t.report();
    return { changes: changes.map((each) => ({ ...each, unknown_reasons: each.unknownReasons })), problems };
  },
  guard(t, { session, steps }) {
    const [guard, decisions] = [t.guard(session), []];
    for (const { prompt, tool: name, input, stop } of steps) {
      if (prompt) {
        guard.reportPrompt(prompt);
        continue;
      }
      const { action, message } = stop ? guard.checkStop(stop) : guard.checkCall({ name, input });
      decisions.push({ action, lines: message?.split("\n") });
      if (name && action !== "refuse") guard.reportResult({ name, input }, { succeeded: true });
    }
    return { decisions };
  },
  vet: (t, { text }) => ({ problems: t.vet(text) }),
};

const camel = ([key, value]) => [key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()), value];

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  try {
    const options = Object.fromEntries(Object.entries(request.with).map(camel));
    console.log(JSON.stringify(await calls[request.call](await open(request.in), options)));
  } catch (error) {
    if (!(error instanceof TakebackError)) throw error;
    const kind = error instanceof InvalidInputError ? "invalid-input" : "store-failed";
    console.log(JSON.stringify({ error: kind, problems: [error.problem] }));
  }
}
