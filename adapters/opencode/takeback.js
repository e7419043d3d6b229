// Tells OpenCode's agents about withdrawn claims: `server` is the plugin for 1.x, and `setup` the one for 2.x.
// Every decision is made by `takeback hook opencode`. Where that program is missing, this file does nothing.
// Nothing here may throw, because OpenCode would replace the tool's result with the error.
import { execFile } from "node:child_process";

const TIMEOUT_MS = 30_000;
/** How many times looking up a session may fail before the session is assumed to be new. */
const LOOK_UPS = 3;

/**
 * @typedef {{ cwd: string, parentID?: string, began?: number }} Origin `began` is the time of the oldest message.
 * @typedef {{ origin?: Origin, failures: number, isStarted?: boolean }} Session
 */

/**
 * @param {string} event
 * @param {object} payload
 * @returns {Promise<string>} The notice, or "" when there is none.
 */
function runHook(event, payload) {
  return new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, windowsHide: true };
    const hook = execFile("takeback", ["hook", "opencode", event], options, (_, stdout) => resolve(stdout));
    hook.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((stdout) => (stdout ? JSON.parse(stdout).additionalContext : ""))
    .catch(() => "");
}

/**
 * Makes the function that reports a session's events, in order, and resolves to the text to show its agent.
 * OpenCode does not wait for a start event, so the start is reported with the first event that can carry a notice.
 *
 * @param {string} directory
 * @param {(sessionID: string) => Promise<Origin>} lookUp
 * @returns {(event: string, sessionID: string) => Promise<string>}
 */
function reporter(directory, lookUp) {
  /** @type {Map<string, Promise<Session>>} */
  const sessions = new Map();
  return async (event, sessionID) => {
    /** @type {string[]} */
    const notices = [];
    const advance = async (/** @type {Session} */ session) => {
      const giveUp = () => (++session.failures < LOOK_UPS ? undefined : { cwd: directory });
      session.origin ??= await lookUp(sessionID).catch(giveUp);
      const { began, ...place } = session.origin ?? { cwd: directory };
      // A reply to a compaction never reaches the agent, so that event must not start the session.
      if (session.origin && !session.isStarted && event !== "session.compacted") {
        session.isStarted = true;
        const history = began ? { source: "resume", began: new Date(began) } : {};
        notices.push(await runHook("session.created", { sessionID, ...place, ...history }));
      }
      notices.push(await runHook(event, { sessionID, ...place }));
      return session;
    };
    const done = (sessions.get(sessionID) ?? Promise.resolve({ failures: 0 })).then(advance);
    sessions.set(sessionID, done);
    await done;
    return notices.filter(Boolean).join("\n\n");
  };
}

/**
 * @param {any} context OpenCode 1's plugin input.
 * @returns {Promise<Record<string, (input: any, output: any) => Promise<void>>>}
 */
async function server({ client, directory }) {
  const report = reporter(directory, async (id) => {
    const { data: session } = await client.session.get({ path: { id } });
    const { data: messages } = await client.session.messages({ path: { id } });
    return { cwd: session.directory, parentID: session.parentID, began: messages[0]?.info.time.created };
  });
  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") await report(event.type, event.properties.sessionID);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const text = await report("chat.message", sessionID);
      // OpenCode sorts parts by id, so this id puts the notice last.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}z`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "tool.execute.after": async ({ sessionID }, result) => {
      if (!result) return;
      const text = await report("tool.execute.after", sessionID);
      // An MCP tool has `content` in place of `output`.
      if (text && Array.isArray(result.content)) result.content.push({ type: "text", text });
      else if (text) result.output = appended(result.output ?? "", text);
    },
  };
}

/**
 * @param {any} context OpenCode 2's plugin context.
 * @returns {Promise<(() => void) | undefined>}
 */
async function setup(context) {
  if (!context.tool?.hook) return;
  const report = reporter(context.location.directory, async (sessionID) => {
    const session = await context.session.get({ sessionID });
    const messages = await context.session.context({ sessionID });
    return { cwd: session.location.directory, parentID: session.parentID, began: messages[0]?.time.created };
  });

  await context.session.hook("prompt", async (/** @type {any} */ { sessionID, prompt }) => {
    const text = await report("chat.message", sessionID);
    if (text) prompt.text = appended(prompt.text, text);
  });

  // A tool that a script calls shares the script's call id, and text added to its result is dropped.
  const scripts = new Set();
  await context.tool.hook("execute.before", (/** @type {any} */ call) => {
    if (call.tool === "execute") scripts.add(call.id);
  });
  await context.tool.hook("execute.after", async (/** @type {any} */ call) => {
    if (call.tool !== "execute" && scripts.has(call.id)) return;
    scripts.delete(call.id);
    const text = await report("tool.execute.after", call.sessionID);
    if (text && call.status === "error") call.error.message = appended(call.error.message, text);
    else if (text) call.result = { ...call.result, content: appended(call.result?.content ?? [], text) };
  });

  const stop = new AbortController();
  const watch = async () => {
    for await (const event of context.event.subscribe({ signal: stop.signal })) {
      if (event.type === "session.compaction.ended") void report("session.compacted", event.data.sessionID);
    }
  };
  watch().catch(() => {});
  return () => stop.abort();
}

/**
 * @param {string | object[]} content
 * @param {string} text
 * @returns {string | object[]}
 */
function appended(content, text) {
  return Array.isArray(content) ? [...content, { type: "text", text }] : `${content}\n\n${text}`;
}

export default { id: "takeback", server, setup };
