package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

// toolKind is what one of an agent's built-in tools does.
type toolKind int

const (
	otherTool toolKind = iota
	shellTool
	readTool
	searchTool
	editTool
	writeTool
	patchTool
)

// tools returns the names of an agent's tools, by kind.
func (n Name) tools() [patchTool + 1]string {
	switch n {
	case Claude:
		return [...]string{shellTool: "Bash", readTool: "Read", searchTool: "Grep", editTool: "Edit MultiEdit NotebookEdit", writeTool: "Write", patchTool: ""}
	case Codex:
		return [...]string{shellTool: "Bash", patchTool: "apply_patch"}
	case Gemini:
		return [...]string{
			shellTool: "run_shell_command", readTool: "read_file", searchTool: "read_many_files grep_search search_file_content",
			editTool: "replace", writeTool: "write_file", patchTool: "",
		}
	case Opencode:
		return [...]string{shellTool: "bash", readTool: "read", searchTool: "grep", editTool: "edit multiedit", writeTool: "write", patchTool: "apply_patch patch"}
	default:
		return [...]string{shellTool: "bash", readTool: "read", searchTool: "grep", editTool: "edit", writeTool: "write", patchTool: ""}
	}
}

func (n Name) kindOf(tool string) toolKind {
	for kind, names := range n.tools() {
		if lists.In(tool, names) {
			return toolKind(kind)
		}
	}
	return otherTool
}

// ToolMatcher returns a regular expression for the tools that gsh's hook must see.
func (n Name) ToolMatcher() string { return n.matcherFrom(shellTool) }

// EditMatcher is ToolMatcher for the tools that change files.
func (n Name) EditMatcher() string { return n.matcherFrom(editTool) }

func (n Name) matcherFrom(first toolKind) string {
	tools := n.tools()
	return "^(" + strings.Join(strings.Fields(strings.Join(tools[first:], " ")), "|") + ")$"
}

// FileUse is a file that a built-in tool is about to open.
type FileUse struct {
	// Path is absolute.
	Path string
	// Replace is set when a write discards what the file holds.
	Read, Write, Replace bool
	// Removes is set when the name itself may go.
	Removes bool
	// Shown is set when the tool's job is to show the file, and Part when only some of it.
	Shown, Part bool
}

// filesOf lists the files that a tool's input names, as the model wrote them.
func filesOf(kind toolKind, input toolInput) (uses []FileUse) {
	paths := input.texts("file_path", "filePath", "absolute_path", "notebook_path", "path", "dir_path")
	switch kind {
	case patchTool:
		return patchedFiles(strings.Join(input.texts("command", "patchText", "patch", "input"), "\n"))
	case searchTool:
		if len(paths) == 0 {
			paths = []string{"."}
		}
		// A filter such as **/.env* picks out files that the search would otherwise skip.
		dir := paths[0]
		for _, filter := range input.texts("glob", "include", "include_pattern", "paths") {
			if strings.HasPrefix(filter, "!") {
				continue
			}
			if filter = strings.NewReplacer("**/", "", "*", "").Replace(filter); !filepath.IsAbs(filter) && !strings.HasPrefix(filter, "~") {
				filter = dir + "/" + filter
			}
			paths = append(paths, filter)
		}
	}
	for _, path := range paths {
		// An edit's answer quotes the file, so it reads too.
		uses = append(uses, FileUse{
			Path: path, Read: kind != writeTool, Write: kind == editTool || kind == writeTool, Replace: kind == writeTool,
			Shown: kind == readTool, Part: kind == readTool && (input["limit"] != nil || input["end_line"] != nil || input["pages"] != nil),
		})
	}
	return uses
}

// patchedFiles reads the headers of the patch format that Codex and opencode share.
func patchedFiles(patch string) (uses []FileUse) {
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch path = strings.TrimSpace(path); header {
		case "*** Update File":
			uses = append(uses, FileUse{Path: path, Read: true, Write: true, Removes: true})
		case "*** Add File", "*** Delete File", "*** Move to":
			uses = append(uses, FileUse{Path: path, Write: true, Replace: true, Removes: header == "*** Delete File"})
		}
	}
	return uses
}

// resolve makes a tool's path absolute in the way that the agents do.
func (n Name) resolve(path, dir, home string) string {
	if n == Pi {
		path = strings.TrimPrefix(path, "@")
	}
	path = strings.TrimPrefix(strings.TrimSpace(path), "file://")
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = home + path[1:]
	}
	return filepath.Clean(fsys.From(dir, path))
}

// KeepsNotesAt reports whether path is where the agent has its model write
// plans and memories, outside any project.
func (n Name) KeepsNotesAt(path, home string, env environ.List) bool {
	folder := Folder(n, home, env)
	var patterns []string
	switch n {
	case Claude:
		patterns = []string{"plans", "todos", "agent-memory", "projects/*/memory"}
	case Codex:
		patterns = []string{"memories"}
	case Gemini:
		patterns = []string{"tmp/*/plans", "tmp/*/*/plans", "tmp/*/memory", "GEMINI.md"}
	case Opencode:
		folder, patterns = filepath.Join(DataHome(home, env), "opencode"), []string{"plans"}
	}
	below, ok := strings.CutPrefix(fsys.RealPath(path), fsys.RealPath(folder)+"/")
	names := strings.Split(below, "/")
	return ok && slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, strings.Join(names[:min(len(names), strings.Count(pattern, "/")+1)], "/"))
		return matched
	})
}
