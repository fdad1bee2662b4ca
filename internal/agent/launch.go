package agent

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/sys/environ"
)

// A call that `gsh launch` starts for its agent learns of the agent from these.
const (
	// LaunchVariable holds the agent's name.
	LaunchVariable = "GSH_LAUNCH"
	// ParentVariable holds the pid and the program of the process that asked for the shell.
	ParentVariable = "GSH_LAUNCH_PARENT"
)

// Launched returns the agent whose launcher has started this process, or "".
func Launched(env environ.List) Name { return Name(env.Get(LaunchVariable)) }

// Calling returns the agent behind a call, or "".
func Calling(env environ.List) Name {
	if launched := Launched(env); launched != "" && launched != Other {
		return launched
	}
	return cmp.Or(Detect(env).Name, Launched(env))
}

// Describes reports whether a variable only says which agent calls, and how it is being run.
func Describes(name string) bool {
	for _, marker := range markers {
		if name != "" && (name == marker.present || name == marker.session) {
			return true
		}
	}
	return slices.Contains([]string{
		"CLAUDE_PID", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED", "CODEX_TOOL_CALL_ID", "CODEX_MANAGED_PACKAGE_ROOT",
	}, name)
}

// parentPid returns the caller's pid, as the caller knows it.
func parentPid() string {
	pid, _, _ := strings.Cut(os.Getenv(ParentVariable), " ")
	return cmp.Or(pid, strconv.Itoa(os.Getppid()))
}

// parentProgram returns the path or the name of the calling program, or "".
func parentProgram() string {
	if _, program, launched := strings.Cut(os.Getenv(ParentVariable), " "); launched {
		return program
	}
	return ProgramOf(os.Getppid())
}
