package sensitive

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each text has its secret between « and ».
func TestFindTakesTheValuesAndLeavesTheSyntax(t *testing.T) {
	for _, marked := range []string{
		"export TRACKER_API_TOKEN=«made-up» # mine\nexport EDITOR=vim",
		`export OPENAI_API_KEY="«made up»"; export DB_PASSWORD='«madeupword»'`,
		"# export OLD_TOKEN=«made-up»",
		"set -gx GH_TOKEN «made-up»\nsetenv NPM_TOKEN \"«made-up»\"",
		`alias ask='curl -H "Authorization: Bearer «made-up»" --password «made-up»'`,
		`{"env":{"LINEAR_API_KEY":"«made-up»"},"accessToken":"«made\"-up»","model":"large"}`,
		`{"auths":{"registry.example":{"auth":"«bWFkZTp1cC1tYWRlLXVw»"}}}`,
		"[default]\naws_secret_access_key = «made/up+1»\nregion = eu-west-1",
		"example.com:\n  oauth_token: «made-up»\n  user: someone",
		"<server><id>a</id><password>«made-up»</password></server>",
		"signing.password=«made-up»\nlicense_key=«0123456789abcdef0»",
		"machine example.com login me password «made-up»",
		"url = https://me:«made-up»@example.com/a.git\n[url \"https://«made-up-0123456789abcdef»@example.com/\"]",
		"-----BEGIN OPENSSH PRIVATE KEY-----«\nbWFkZQ==\n»-----END OPENSSH PRIVATE KEY-----",

		"export GH_TOKEN=$(pass show gh) A_TOKEN=\"$OTHER\" B_TOKEN=`cat x` MAX_TOKEN=128000 SKIP_SECRET=true",
		"export PASSWORD_STORE_DIR=~/.store TOKEN_FILE=/etc/token TOKEN_URL=https://example.com/token",
		`{"key":"ctrl+shift+k","sortKey":"modified-date","auth":"oauth-personal","credentials":"include","token":null,"apiKey":"{env:KEY}"}`,
		"[user]\nsigningkey = 0123456789ABCDEF\n[credential]\nhelper = store\nurl = git@example.com:a/b ssh://git@example.com/a",
		"postgres://me:«made-up»@localhost.example.com/app redis://me:made-up@127.0.0.1:6379",
		"postgres://me:made-up@localhost/app # the password is in the vault\npassword_command = pass show x",
		"-----BEGIN CERTIFICATE-----\nbWFkZQ==\n-----END CERTIFICATE-----",
	} {
		text, rebuilt := strings.NewReplacer("«", "", "»", "").Replace(marked), ""
		at := 0
		for _, secret := range Find(text) {
			rebuilt, at = rebuilt+text[at:secret.At]+"«"+secret.Text+"»", secret.At+len(secret.Text)
		}
		if rebuilt += text[at:]; rebuilt != marked {
			t.Errorf("got  %s\nwant %s", rebuilt, marked)
		}
	}
}

func TestFindingsAreInOrderInAnyText(t *testing.T) {
	pieces := []string{"token", "A_KEY", "=", ":", "\"", "'", "\\", " ", "\n", "<", ">", "x://", "@", "made-up-1", "Bearer ", "set ", "-----BEGIN", " PRIVATE KEY-----", "-----END"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		text := ""
		for range 9 {
			text += pieces[random.IntN(len(pieces))]
		}
		found, size := Find(text), 0
		for _, secret := range found {
			size += len(secret.Text)
		}
		if len(Without(text, found))+size != len(text) {
			t.Fatalf("%q: %v", text, found)
		}
	}
}

func TestAFileMayBeNothingButASecret(t *testing.T) {
	for name, want := range map[string]bool{"token": true, ".tool_token": true, "credentials.db": true, "api-key.txt": true, "machine-id": false, "version": false} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte("made-up-0123456789\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if text, found := Inspect(path); (Without(text, found) == "\n") != want {
			t.Errorf("%s: found %v", name, found)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern      Pattern
		path         string
		covers, near bool
	}{
		{"/w/**/*.pem", "/w/a.pem", true, true},
		{"/w/**/*.pem", "/w/a/b/.c.pem/d", true, true},
		{"/w/**/*.pem", "/w/a.pem.txt", false, true},
		{"/w/*/keys/a*b*c", "/w/x/keys/abxbc", true, true},
		{"/w/*/keys/a*b*c", "/w/x", false, true},
		{"/w/*/keys/a*b*c", "/w/x/other", false, false},
		{"/w/[id]/ab*ba", "/w/[id]/aba", false, false},
		{"/w/[id]/*", "/w/[id]/a", true, true},
	} {
		path, pattern := filepath.FromSlash(c.path), Pattern(filepath.FromSlash(string(c.pattern)))
		if pattern.Covers(path) != c.covers || pattern.MayCoverBelow(path) != c.near {
			t.Errorf("%+v is wrong", c)
		}
	}
}
