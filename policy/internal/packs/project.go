package packs

import "gsh/policy/internal/facts"

// projectTasks are the commands that run code from the project's own files.
var projectTasks = []Form{
	{Program: "make"}, {Program: "just"}, {Program: "task"}, {Program: "rake"}, {Program: "pytest"}, {Program: "tox"},
	{Program: "npm", Words: "run|run-script|start|test|t|exec"}, {Program: "pnpm", Words: "run|start|test|exec"},
	{Program: "yarn", Words: "run|start|test"}, {Program: "bun", Words: "run|test"},
	{Program: "go", Words: "run|test|generate"}, {Program: "cargo", Words: "run|test|bench"},
	{Program: "uv", Words: "run"}, {Program: "poetry", Words: "run"}, {Program: "bundle", Words: "exec"},
}

// RunsProject reports whether a command's job is to run the project's own code.
func RunsProject(c *facts.Command) bool { return anyForm(projectTasks, c) }

// Programs lists the programs that a ready-made grant is offered to.
func (r *ReadyGrant) Programs() (programs []string) {
	for _, form := range r.Forms {
		programs = append(programs, form.Program)
	}
	return programs
}
