package sensitive

// Login names one of the user's logins that a command can use without reading it.
type Login = string

// The logins. gsh's ssh agent serves SSH, the supervisor Signing, and the proxy adds the others to requests.
const (
	NPM          Login = "npm"
	NPMPublish   Login = "npm-publish"
	Pip          Login = "pip"
	Cargo        Login = "cargo"
	CargoPublish Login = "cargo-publish"
	GH           Login = "gh"
	Git          Login = "git"
	SSH          Login = "ssh"
	Signing      Login = "signing"
)

// Logins lists them all.
var Logins = []Login{NPM, NPMPublish, Pip, Cargo, CargoPublish, GH, Git, SSH, Signing}

// DownloadLogins are those of package registries, which can do nothing but download.
var DownloadLogins = []Login{NPM, Pip, Cargo}

// HomeOf returns where a login is kept, below the home directory. A command that
// may read that has no need of the login.
func HomeOf(login Login) string {
	switch login {
	case NPM, NPMPublish:
		return ".npmrc"
	case Cargo, CargoPublish:
		return ".cargo/credentials.toml"
	case Pip:
		return ".config/pip/pip.conf"
	case GH:
		return ".config/gh/hosts.yml"
	case Git:
		return ".git-credentials"
	}
	return ".ssh"
}
