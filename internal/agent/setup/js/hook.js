// $MARK, which also replaces and removes this file.
import { spawn } from "node:child_process";

const program = $PROGRAM;
const agent = $AGENT;
const judged = new RegExp($TOOLS);

// hook resolves to "" when gsh lets the event pass, and otherwise to the reason.
function hook(event) {
  return new Promise((resolve) => {
    const child = spawn(program, ["hook", agent], { stdio: ["pipe", "ignore", "pipe"] });
    let reason = "";
    child.stderr.setEncoding("utf8").on("data", (text) => (reason += text));
    child.on("error", (error) => resolve(`gsh: cannot run ${program}: ${error.message}`));
    child.on("close", (status) => resolve(status === 0 ? "" : reason.trim() || "gsh: its hook failed"));
    child.stdin.on("error", () => {}); // the exit status tells
    child.stdin.end(JSON.stringify(event));
  });
}
