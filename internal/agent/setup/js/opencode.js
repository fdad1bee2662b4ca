export const Gsh = async ({ directory }) => {
  let shell = "";
  const pass = async (session, event) => {
    const reason = await hook({ session_id: process.env.GSH_SESSION || session, cwd: directory, ...event });
    if (reason) throw new Error(reason);
  };
  return {
    config: async (config) => {
      shell = config.shell ?? process.env.SHELL ?? "";
    },
    "chat.message": (input, output) => {
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      return pass(input.sessionID, { hook_event_name: "UserPromptSubmit", prompt: typed.map((part) => part.text).join("\n") });
    },
    "tool.execute.before": async (input, output) => {
      if (judged.test(input.tool)) {
        await pass(input.sessionID, { hook_event_name: "PreToolUse", tool_name: input.tool, tool_input: output.args, shell });
      }
    },
    "shell.env": async (input, output) => {
      if (input.sessionID && !process.env.GSH_SESSION) output.env.GSH_SESSION = input.sessionID;
    },
  };
};
