export default function (pi) {
  const ask = (context, event) => {
    // Commands inherit the variable. The second one tells pi's id from the user's own.
    if (!process.env.GSH_SESSION || process.env.GSH_SESSION === process.env.GSH_PI_SESSION) {
      process.env.GSH_SESSION = process.env.GSH_PI_SESSION = context.sessionManager.getSessionId();
    }
    return hook({ session_id: process.env.GSH_SESSION, cwd: context.cwd, ...event });
  };
  pi.on("input", async (event, context) => {
    const reason = await ask(context, { hook_event_name: "UserPromptSubmit", prompt: event.text });
    if (!reason) return { action: "continue" };
    if (context.hasUI) context.ui.notify(reason, "error");
    else console.error(reason);
    return { action: "handled" };
  });
  pi.on("tool_call", async (event, context) => {
    if (!judged.test(event.toolName)) return undefined;
    const reason = await ask(context, { hook_event_name: "PreToolUse", tool_name: event.toolName, tool_input: event.input });
    return reason ? { block: true, reason } : undefined;
  });
}
