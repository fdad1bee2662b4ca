export const Gsh = async ({ directory }) => {
  let shell = "";
  const about = (session) => ({ session_id: process.env.GSH_SESSION || session, cwd: directory });
  return {
    config: async (config) => {
      shell = config.shell ?? process.env.SHELL ?? "";
    },
    "chat.message": async (input, output) => {
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      const { reason } = await hook({ ...about(input.sessionID), hook_event_name: "UserPromptSubmit", prompt: typed.map((part) => part.text).join("\n") });
      if (reason) throw new Error(reason);
    },
    "tool.execute.before": async (input, output) => {
      if (!judged.test(input.tool)) return;
      const reason = await before({ ...about(input.sessionID), tool_name: input.tool, tool_use_id: input.callID, tool_input: output.args, shell });
      if (reason) throw new Error(reason);
    },
    "tool.execute.after": async (input, output) => {
      const notes = await after(input.callID);
      if (notes) output.output += `\n${notes}`;
    },
    "shell.env": async (input, output) => {
      if (input.sessionID && !process.env.GSH_SESSION) output.env.GSH_SESSION = input.sessionID;
    },
  };
};
