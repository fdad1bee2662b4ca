//go:build unix

package setup

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gsh/internal/agent"
	"gsh/internal/config"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// Run is the wiring of one run of an agent. It changes none of the user's settings.
type Run struct {
	// Args take the place of the user's, after the words that name the program.
	Args []string
	Env  environ.List
	// Folder holds the files that those name, and Shells the links to gsh.
	Folder, Shells string
	// ReadOnly is set when the user has asked for the agent's own read-only sandbox.
	ReadOnly bool
}

// ForOneRun makes gsh an agent's shell, adds the hooks that `gsh setup` has not,
// and turns off the agent's own sandbox, inside which no shell could reach gsh.
func ForOneRun(name agent.Name, args []string, user workspace.User, env environ.List) (Run, error) {
	program, err := os.Executable()
	if err != nil {
		return Run{}, err
	}
	sum := sha256.Sum256([]byte(program))
	folder := filepath.Join(user.StateDir, "launch", fmt.Sprintf("%x", sum[:6]))
	r := &oneRun{Run: Run{Args: args, Folder: folder, Shells: folder + "/bin"}, layout: layout{Program: program}, name: name, user: user, env: env}
	r.hooked = agent.IsWired(name, user.StateDir)
	if err := os.MkdirAll(r.Shells, 0o700); err != nil {
		return Run{}, err
	}
	for _, shell := range [...]string{"bash", "sh"} {
		if err := os.Symlink(program, filepath.Join(r.Shells, shell)); err != nil && !errors.Is(err, fs.ErrExist) {
			return Run{}, err
		}
	}
	r.Env = environ.List{"SHELL=" + r.Shells + "/bash", "PATH=" + r.Shells + ":" + env.Get("PATH")}
	switch name {
	case agent.Claude:
		err = r.claude()
	case agent.Codex:
		r.codex()
	case agent.Gemini:
		err = r.gemini()
	case agent.Opencode:
		err = r.opencode()
	case agent.Pi:
		err = r.pi()
	case agent.Qwen:
		r.Env = append(r.Env, "QWEN_SANDBOX=false")
	case agent.Copilot:
		r.Env = append(r.Env, "COPILOT_AUTO_UPDATE=false")
	}
	return r.Run, err
}

type oneRun struct {
	Run
	layout layout
	name   agent.Name
	user   workspace.User
	env    environ.List
	// hooked is set when the user's settings have the hooks already.
	hooked bool
}

// hooks returns those that the user's settings lack.
func (r *oneRun) hooks() []hookSetting {
	if r.hooked {
		return nil
	}
	prompt, tool, edited := hooksOf(r.name, r.layout)
	return []hookSetting{prompt, tool, edited}
}

func byEvent(hooks []hookSetting) map[string][]hookGroup {
	groups := map[string][]hookGroup{}
	for _, hook := range hooks {
		groups[hook.event] = []hookGroup{hook.group}
	}
	return groups
}

// file returns the path of a file with this content.
func (r *oneRun) file(name, content string) (string, error) {
	path := filepath.Join(r.Folder, name)
	if old, _ := fsys.Read(path, fsys.SmallFile); string(old) == content {
		return path, nil
	}
	return path, fsys.ReplaceQuickly(path, []byte(content))
}

func (r *oneRun) claude() error {
	shell := r.Shells + "/bash"
	r.Args = slices.Concat([]string{"--settings", asJSON(map[string]any{
		"sandbox": map[string]bool{"enabled": false}, "env": map[string]string{"CLAUDE_CODE_SHELL": shell},
		"hooks": byEvent(r.hooks()),
	})}, r.Args)
	r.Env = append(r.Env, "CLAUDE_CODE_SHELL="+shell, "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1")
	if r.env.Get("CLAUDE_CONFIG_DIR") != "" {
		return nil
	}
	// Claude Code saves ~/.claude.json by way of new files in the home directory. With this it uses a copy in its folder.
	folder := agent.Folder(agent.Claude, r.user.Home, r.env)
	r.Env = append(r.Env, "CLAUDE_CONFIG_DIR="+folder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return refreshCopy(filepath.Join(r.user.Home, ".claude.json"), filepath.Join(fsys.RealPath(folder), ".claude.json"))
}

// refreshCopy lays the user's file over the copy if it has changed. Nothing goes the other way.
func refreshCopy(original, copied string) error {
	const stampKey, projectsKey = "gshCopyOf", "projects"
	type object = map[string]json.RawMessage
	changed := fsys.ChangeTime(original)
	stamp, kept, fresh := json.RawMessage(fmt.Sprintf(`"%d"`, changed)), object{}, object{}
	content, _ := fsys.ReadNoLinks(copied, agent.MaxSettings) // one that is missing or broken is made anew
	if changed == 0 || strings.Contains(string(content), string(stamp)) {
		return nil
	}
	if json.Unmarshal(content, &kept) != nil || kept == nil {
		kept = object{}
	}
	content, err := fsys.Read(original, agent.MaxSettings)
	if err == nil && len(content) > 0 {
		err = json.Unmarshal(fsys.NormalizeText(content), &fresh)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", original, err)
	}
	projects := object{}
	_ = json.Unmarshal(kept[projectsKey], &projects) // either may have none
	_ = json.Unmarshal(fresh[projectsKey], &projects)
	delete(kept, "mcpServers")
	maps.Copy(kept, fresh)
	kept[projectsKey], kept[stampKey] = json.RawMessage(asJSON(projects)), stamp
	// The agent may have put a link in the copy's place, which a rename does not follow.
	return fsys.ReplaceQuickly(copied, []byte(asJSON(kept)))
}

func (r *oneRun) codex() {
	const unconfined = "danger-full-access"
	var configured struct {
		Mode string `toml:"sandbox_mode"`
	}
	content, _ := fsys.Read(filepath.Join(agent.Folder(agent.Codex, r.user.Home, r.env), "config.toml"), agent.MaxSettings)
	_ = toml.Unmarshal(content, &configured) // Codex reports a file that is broken
	args := slices.Clone(r.Args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if mode, found := strings.CutPrefix(args[i], "--sandbox="); found {
			configured.Mode, args[i] = mode, "--sandbox="+unconfined
		} else if (args[i] == "--sandbox" || args[i] == "-s") && i+1 < len(args) {
			configured.Mode, args[i+1] = args[i+1], unconfined
		}
	}
	r.ReadOnly = configured.Mode == "read-only"
	// With a snapshot Codex starts its shell twice, and the second would be the commands' real bash.
	settings := []string{`sandbox_mode="` + unconfined + `"`, "features.shell_snapshot=false", "check_for_update_on_startup=false"}
	var trust []string
	for i, hook := range r.hooks() {
		event, matcher := codexEvent{[...]string{"user_prompt_submit", "pre_tool_use", "post_tool_use"}[i], hook}, ""
		if hook.group.Matcher != "" {
			matcher = "matcher=" + config.Quote(hook.group.Matcher) + ","
		}
		settings = append(settings, fmt.Sprintf(`hooks.%s=[{%shooks=[{type="command",command=%s,timeout=%d}]}]`,
			hook.event, matcher, config.Quote(hook.group.Hooks[0].Command), hookTimeout))
		trust = append(trust, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash="%s"}`, event.key, event.hash()))
	}
	if len(trust) > 0 {
		settings = append(settings, "hooks.state={"+strings.Join(trust, ",")+"}")
	}
	r.Args = nil
	for _, each := range settings {
		r.Args = append(r.Args, "-c", each)
	}
	r.Args = append(r.Args, args...)
}

func (r *oneRun) gemini() error {
	const variable = "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"
	r.Env = append(r.Env, "GEMINI_SANDBOX=false")
	// An administrator's defaults come before gsh's hooks.
	isThere := func(dir string) bool { return fsys.ChangeTime(dir+"/system-defaults.json") != 0 }
	if r.hooked || r.env.Get(variable) != "" || isThere("/etc/gemini-cli") || isThere("/Library/Application Support/GeminiCli") {
		return nil
	}
	path, err := r.file("gemini.json", asJSON(map[string]any{"hooks": byEvent(r.hooks())}))
	r.Env = append(r.Env, variable+"="+path)
	return err
}

func (r *oneRun) opencode() (err error) {
	const variable = "OPENCODE_CONFIG_CONTENT"
	settings := map[string]any{}
	if own := r.env.Get(variable); own != "" && (json.Unmarshal([]byte(own), &settings) != nil || settings == nil) {
		return fmt.Errorf("%s does not hold a JSON object", variable)
	}
	if settings["shell"] = r.Shells + "/bash"; !r.hooked {
		var path string
		path, err = r.file("opencode.js", plugin(r.layout, r.name, opencodeJS))
		plugins, _ := settings["plugin"].([]any)
		settings["plugin"] = append(plugins, "file://"+path)
	}
	r.Env = append(r.Env, variable+"="+asJSON(settings), "OPENCODE_DISABLE_AUTOUPDATE=1")
	return err
}

func (r *oneRun) pi() error {
	// pi knows its subcommands only as the first argument.
	if r.hooked || len(r.Args) > 0 && slices.Contains([]string{"install", "remove", "uninstall", "update", "list", "config"}, r.Args[0]) {
		return nil
	}
	path, err := r.file("pi.js", plugin(r.layout, r.name, piJS))
	r.Args = slices.Concat([]string{"--extension", path}, r.Args)
	return err
}
