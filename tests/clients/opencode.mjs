// Plays OpenCode 1 to its plugin, for orders of events that a run without a terminal cannot bring about.
// Usage: node opencode.mjs PLUGIN FAILURES EVENT...  The session is a fork, and its first FAILURES look-ups fail.
// Prints what the agent is told at each event.
const [plugin, failures, ...events] = process.argv.slice(2);
const [sessionID, directory] = ["fork", process.cwd()];

let lookUps = 0;
const session = {
  get: async () => (lookUps++ < Number(failures) ? { error: "busy" } : { data: { directory } }),
  messages: async () => ({ data: [{ info: { time: { created: Date.UTC(2020, 0) } } }] }),
};
const hooks = await (await import(plugin)).default.server({ client: { session }, directory });

const told = [];
for (const event of events) {
  const result = { output: "" };
  if (event === "compaction") await hooks.event({ event: { type: "session.compacted", properties: { sessionID } } });
  else await hooks["tool.execute.after"]({ sessionID }, result);
  told.push(result.output);
}
console.log(JSON.stringify(told));
