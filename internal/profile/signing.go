package profile

import (
	"os"
	"path/filepath"
	"strconv"

	"gsh/internal/git"
	"gsh/internal/sys/environ"
	"gsh/internal/workspace"
)

// MaySign reports whether git may be set up to sign in a workspace.
func MaySign(user workspace.User, w workspace.Workspace) bool {
	return git.MaySign(w.CommonDir, user.Home, filepath.Dir(user.ConfigDir))
}

// WithSigner makes gsh the program that git signs with. It then asks the
// supervisor, which has the keys.
func WithSigner(env environ.List) environ.List {
	self, _ := os.Executable() // without it no sandbox starts
	count, _ := strconv.Atoi(env.Get("GIT_CONFIG_COUNT"))
	for _, key := range [...]string{"gpg.program", "gpg.ssh.program"} {
		env = env.With("GIT_CONFIG_KEY_"+strconv.Itoa(count), key).With("GIT_CONFIG_VALUE_"+strconv.Itoa(count), self)
		count++
	}
	return env.With("GIT_CONFIG_COUNT", strconv.Itoa(count))
}
