// $MARK, which also replaces and removes this file.
import { spawn } from "node:child_process";

const program = $PROGRAM;
const agent = $AGENT;
const judged = new RegExp($TOOLS);
const edits = new RegExp($EDITS);

// hook resolves to the reason when gsh refuses the event, and else to its answer and any note for the model.
function hook(event) {
  return new Promise((resolve) => {
    const child = spawn(program, ["hook", agent], { stdio: ["pipe", "pipe", "pipe"] });
    let said = "";
    let answer = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (answer += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (said += text));
    child.on("error", (error) => resolve({ reason: `gsh: cannot run ${program}: ${error.message}` }));
    child.on("close", (status) => resolve(status === 0 ? { answer, note: said } : { reason: said.trim() || "gsh: its hook failed" }));
    child.stdin.on("error", () => {}); // the exit status tells
    child.stdin.end(JSON.stringify(event));
  });
}

// running holds the edits that are under way, by their ids.
const running = new Map();

// before resolves to the reason when gsh refuses a tool. If gsh has a question for
// the user, ask gets it with the choices, and resolves to the reason for a no.
async function before(event, ask) {
  const { reason, answer, note } = await hook({ ...event, hook_event_name: "PreToolUse" });
  if (reason) return reason;
  if (edits.test(event.tool_name)) running.set(event.tool_use_id, { event, note });
  const { question, choices } = JSON.parse(answer || "{}");
  const no = question && (await ask(question, choices));
  if (no) await after(event.tool_use_id);
  return no;
}

// after tells gsh that a tool has run, and resolves to the notes for the model.
async function after(id) {
  const started = running.get(id);
  if (!started) return "";
  running.delete(id);
  const { note = "" } = await hook({ ...started.event, hook_event_name: "PostToolUse" });
  return started.note + note;
}
