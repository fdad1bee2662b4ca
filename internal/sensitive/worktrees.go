package sensitive

import "strings"

// AgentWorktrees are where agents keep the worktrees that they work in. Nothing
// obeys these folders, although they lie in protected ones.
var AgentWorktrees = []string{".claude/worktrees", ".gemini/worktrees"}

// InAgentWorktree takes a name below a work tree's root. If it lies in one of
// AgentWorktrees, it returns the name below that worktree's own root.
func InAgentWorktree(name string) string {
	for _, folder := range AgentWorktrees {
		if rest, ok := strings.CutPrefix(name+"/", folder+"/"); ok {
			_, rest, _ = strings.Cut(rest, "/")
			return InAgentWorktree(strings.TrimSuffix(rest, "/"))
		}
	}
	return name
}
