// Connects OpenCode's agents to takeback: `server` is the plugin for 1.x, and `setup` the one for 2.x.
// Every decision is made by `takeback hook opencode`. Where that program is missing, this file does nothing.
// Only a guard's denial may throw, because OpenCode puts an error in the place of the tool's result.
import { execFile } from "node:child_process";

/** Whether guards are asked before each tool and at a stop. `takeback install --guards` sets this. */
const GUARDS = false;

const TIMEOUT_MS = 30_000;
const GUARD_TIMEOUT_MS = 10_000;
/** The events whose reply can carry a notice to the agent. */
const HEARD_EVENTS = ["chat.message", "tool.execute.after"];
/** How many times looking up a session may fail before the session is assumed to be new. */
const LOOK_UPS = 3;

/**
 * @typedef {{ cwd: string, parentID?: string, began?: number }} Origin `began` is the time of the oldest message.
 * @typedef {{ origin?: Origin, failures: number, isStarted?: boolean }} Session
 * @typedef {{ additionalContext?: string, systemMessage?: string, refusal?: string }} Reply
 * @typedef {(event: string, sessionID: string, step?: object) => Promise<{ text: string, refusal?: string }>} Report
 * @typedef {{ tool: string, callID?: string, args: unknown }} Call
 */

/**
 * @param {string} event
 * @param {object} payload
 * @returns {Promise<Reply>} It is empty if the hook fails.
 */
function runHook(event, payload) {
  return new Promise((resolve) => {
    const options = { timeout: event === "tool.execute.before" ? GUARD_TIMEOUT_MS : TIMEOUT_MS, windowsHide: true };
    const hook = execFile("takeback", ["hook", "opencode", event], options, (_, stdout) => resolve(stdout));
    hook.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((stdout) => ({ ...JSON.parse(stdout || "{}") }))
    .catch(() => ({}));
}

/**
 * Makes the function that reports a session's events, in order, and resolves to what its agent must be told.
 * OpenCode does not wait for a start event, so the start is reported with the first event that can carry a notice.
 *
 * @param {string} directory
 * @param {(sessionID: string) => Promise<Origin>} lookUp
 * @param {(line: string) => Promise<unknown>} [show] Shows the person a line. Nothing waits for it.
 * @returns {Report}
 */
function reporter(directory, lookUp, show) {
  /** @type {Map<string, Promise<Session>>} */
  const sessions = new Map();
  return async (event, sessionID, step) => {
    /** @type {Reply[]} */
    const replies = [];
    const advance = async (/** @type {Session} */ session) => {
      const giveUp = () => (++session.failures < LOOK_UPS ? undefined : { cwd: directory });
      session.origin ??= await lookUp(sessionID).catch(giveUp);
      const { began, ...place } = session.origin ?? { cwd: directory };
      if (session.origin && !session.isStarted && HEARD_EVENTS.includes(event)) {
        session.isStarted = true;
        const history = began ? { source: "resume", began: new Date(began) } : {};
        replies.push(await runHook("session.created", { sessionID, ...place, ...history }));
      }
      replies.push(await runHook(event, { sessionID, ...place, ...step }));
      return session;
    };
    const done = (sessions.get(sessionID) ?? Promise.resolve({ failures: 0 })).then(advance);
    sessions.set(sessionID, done);
    await done;
    for (const { systemMessage } of replies) if (systemMessage) show?.(systemMessage).catch(() => {});
    return { text: paragraphs(replies.map((reply) => reply.additionalContext)), refusal: replies.at(-1)?.refusal };
  };
}

/**
 * Makes the functions that report a call before and after it runs.
 * A guard's warning is kept until the result, because that is the only place where OpenCode shows it to the agent.
 *
 * @param {Report} report
 */
function callReporter(report) {
  /** @type {Map<string, string>} */
  const warnings = new Map();
  return {
    /** @type {(sessionID: string, resultID: string, call: Call) => Promise<void>} */
    before: async (sessionID, resultID, call) => {
      if (!GUARDS) return;
      const { text, refusal } = await report("tool.execute.before", sessionID, call);
      if (refusal) throw new Error(refusal);
      if (text) warnings.set(resultID, paragraphs([warnings.get(resultID), text]));
    },
    /** @type {(sessionID: string, resultID: string, call: Call) => Promise<string>} */
    after: async (sessionID, resultID, call) => {
      const warning = warnings.get(resultID);
      warnings.delete(resultID);
      return paragraphs([warning, (await report("tool.execute.after", sessionID, call)).text]);
    },
  };
}

/**
 * @param {any} context OpenCode 1's plugin input.
 * @returns {Promise<Record<string, (input: any, output: any) => Promise<void>>>}
 */
async function server({ client, directory }) {
  const lookUp = async (/** @type {string} */ id) => {
    const { data: session } = await client.session.get({ path: { id } });
    const { data: messages } = await client.session.messages({ path: { id } });
    return { cwd: session.directory, parentID: session.parentID, began: messages[0]?.info.time.created };
  };
  const toast = async (/** @type {string} */ message) => client.tui.showToast({ body: { message, variant: "info" } });
  const report = reporter(directory, lookUp, toast);
  const calls = callReporter(report);
  const checkStop = async (/** @type {string} */ id) => {
    const { data: messages } = await client.session.messages({ path: { id } });
    const { info, parts } = messages.at(-1);
    // A turn that failed, or that the person interrupted, stays ended.
    if (info.role !== "assistant" || info.error || info.finish !== "stop") return;
    const { refusal } = await report("session.idle", id, { lastMessage: textOf(parts) });
    // Without these, the session would go on as the default agent, which may be allowed to do more.
    const speaker = { agent: info.agent, model: { providerID: info.providerID, modelID: info.modelID } };
    const body = { ...speaker, parts: [{ type: "text", text: refusal }] };
    if (refusal) await client.session.promptAsync({ path: { id }, body });
  };
  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") await report(event.type, event.properties.sessionID);
      if (event.type === "session.idle" && GUARDS) await checkStop(event.properties.sessionID).catch(() => {});
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const { text } = await report("chat.message", sessionID, { prompt: textOf(parts) });
      // OpenCode sorts parts by id, so this id puts the notice last.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}z`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "tool.execute.before": ({ sessionID, tool, callID }, request) =>
      calls.before(sessionID, callID, { tool, callID, args: request?.args }),
    "tool.execute.after": async ({ sessionID, tool, callID, args }, result) => {
      if (!result) return;
      // An MCP tool has `content` in place of `output`.
      const outcome = { exit: result.metadata?.exit, output: textOf(result.content ?? result.output) };
      const text = await calls.after(sessionID, callID, { tool, callID, args, ...outcome });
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
    const { text } = await report("chat.message", sessionID, { prompt: prompt.text });
    if (text) prompt.text = appended(prompt.text, text);
  });

  // A tool that a script calls shares the script's call id, and text added to its result is dropped.
  const scripts = new Set();
  const isInner = (/** @type {any} */ call) => call.tool !== "execute" && scripts.has(call.id);
  const describe = (/** @type {any} */ call) => ({
    tool: call.tool,
    callID: isInner(call) ? undefined : call.id,
    args: call.input,
    failed: call.status === "error",
    exit: call.result?.metadata?.exit,
    output: textOf(call.error?.message ?? call.result?.content),
  });
  const calls = callReporter(report);
  await context.tool.hook("execute.before", (/** @type {any} */ call) => {
    if (call.tool === "execute") scripts.add(call.id);
    return calls.before(call.sessionID, call.id, describe(call));
  });
  await context.tool.hook("execute.after", async (/** @type {any} */ call) => {
    if (isInner(call)) {
      if (GUARDS) await report("tool.execute.inner", call.sessionID, describe(call));
      return;
    }
    scripts.delete(call.id);
    const text = await calls.after(call.sessionID, call.id, describe(call));
    if (text && call.status === "error") call.error.message = appended(call.error.message, text);
    else if (text) call.result = { ...call.result, content: appended(call.result?.content ?? [], text) };
  });

  const checkStop = async (/** @type {string} */ sessionID) => {
    const messages = await context.session.context({ sessionID });
    const last = messages.findLast((/** @type {any} */ message) => message.type === "assistant");
    const { refusal } = await report("session.idle", sessionID, { lastMessage: textOf(last?.content) });
    if (refusal) await context.session.prompt({ sessionID, text: refusal });
  };
  const stop = new AbortController();
  const watch = async () => {
    for await (const event of context.event.subscribe({ signal: stop.signal })) {
      if (event.type === "session.compaction.ended") void report("session.compacted", event.data.sessionID);
      if (event.type === "session.execution.succeeded" && GUARDS) checkStop(event.data.sessionID).catch(() => {});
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

/**
 * The text of a message or a result, without the parts that OpenCode or a plugin has added.
 *
 * @param {unknown} content
 * @returns {string}
 */
function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return paragraphs(content.filter((part) => part?.type === "text" && !part.synthetic).map((part) => part.text));
}

/**
 * @param {(string | undefined)[]} texts
 * @returns {string}
 */
function paragraphs(texts) {
  return texts.filter(Boolean).join("\n\n");
}

export default { id: "takeback", server, setup };
