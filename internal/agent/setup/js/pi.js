export default function (pi) {
  const about = (context) => {
    // Commands inherit the variable. The second one tells pi's id from the user's own.
    if (!process.env.GSH_SESSION || process.env.GSH_SESSION === process.env.GSH_PI_SESSION) {
      process.env.GSH_SESSION = process.env.GSH_PI_SESSION = context.sessionManager.getSessionId();
    }
    // Over RPC pi has dialogs too, but perhaps nobody to answer them.
    process.env.GSH_PI_DIALOG = context.hasUI && process.stdin.isTTY ? "1" : "0";
    return { session_id: process.env.GSH_SESSION, cwd: context.cwd };
  };
  pi.on("input", async (event, context) => {
    const { reason } = await hook({ ...about(context), hook_event_name: "UserPromptSubmit", prompt: event.text });
    if (!reason) return { action: "continue" };
    if (context.hasUI) context.ui.notify(reason, "error");
    else console.error(reason);
    return { action: "handled" };
  });
  pi.on("tool_call", async (event, context) => {
    if (!judged.test(event.toolName)) return undefined;
    const ask = async (question, choices) => {
      const label = await context.ui.select(question, ["No", ...choices.map((choice) => choice.label)]);
      const chosen = choices.find((choice) => choice.label === label);
      if (!chosen) return "gsh: denied: the user said no. Do not look for another route to the same effect.";
      if (chosen.command) event.input.command = chosen.command;
    };
    const reason = await before({ ...about(context), tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input }, ask);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async (event) => {
    const text = await after(event.toolCallId);
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });
}
