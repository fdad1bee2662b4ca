package logins

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gsh/internal/network/hostpattern"
	"gsh/internal/network/nethosts"
	"gsh/internal/sensitive"
	"gsh/internal/sys/environ"
)

func TestReadsLoginsAsToolsSaveThem(t *testing.T) {
	for _, c := range []struct {
		login sensitive.Login
		files map[string]string
		env   environ.List
		want  []string
	}{
		{sensitive.NPM, map[string]string{".npmrc": "registry=https://a.test/\n;//a.test/:_authToken=old\n//b.test/:_authToken=${UNSET}\n"}, nil, nil},
		{
			sensitive.NPM, map[string]string{".npmrc": "\ufeff@x:registry=http://a.test:81/npm/\r\n//a.test:81/npm/:_authToken = \"${T}\"\r\n//b.test/:username=me\r\n//b.test/:_password=cHc=\r\n"},
			environ.List{"T=tok"}, []string{
				"[a.test:81] [GET HEAD] [/npm/] true Bearer tok", "[a.test:81] [POST] [/npm/-/npm/v1/security/] true Bearer tok",
				"[b.test:443] [GET HEAD] [/] false Basic bWU6cHc=", "[b.test:443] [POST] [/-/npm/v1/security/] false Basic bWU6cHc=",
			},
		},
		{
			sensitive.Pip, map[string]string{
				".config/pip/pip.conf": "[global]\nproxy = http://me:pw@proxy.test\nindex-url = https://me:p%77@a.test/team/simple/\nextra-index-url =\n  https://b.test/simple\n  https://c.test/simple\n",
				".netrc":               "machine b.test login me password pw\ndefault login all password all\n",
			},
			environ.List{"UV_INDEX=own=https://me:pw@d.test"}, []string{
				"[a.test:443] [GET HEAD] [/team/] false Basic bWU6cHc=", "[b.test:443] [GET HEAD] [/] false Basic bWU6cHc=", "[d.test:443] [GET HEAD] [/] false Basic bWU6cHc=",
			},
		},
		{
			sensitive.CargoPublish, map[string]string{
				".cargo/config.toml":      "[registries]\nin-house = { index = \"sparse+https://a.test/index/\" }\nold.index = \"https://b.test/index.git\"\n",
				".cargo/credentials.toml": "[registry]\ntoken = \"public\"\n[registries.in-house]\ntoken = \"tok\"\n[registries.old]\ntoken = \"old\"\n",
			}, nil, []string{"[a.test:443] [] [] false tok"},
		},
		{sensitive.Git, map[string]string{".netrc": "machine a.test login me password pw"}, nil, []string{"[* !*:22] [] [] false Basic bWU6cHc="}},
		{sensitive.GH, nil, nil, nil},
	} {
		user := User{nethosts.User{Home: t.TempDir(), Env: c.env}}
		for name, content := range c.files {
			path := filepath.Join(user.Home, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		for _, source := range user.Get(c.login).Sources {
			value, _ := source.Value(hostpattern.Target{Name: "a.test", Port: 443})
			got = append(got, fmt.Sprintln(source.Hosts, source.Methods, source.Paths, source.Cleartext, value))
		}
		if !slices.EqualFunc(got, c.want, func(got, want string) bool { return got == want+"\n" }) || user.Has(c.login) != (c.want != nil) {
			t.Errorf("%s in %q: got %q", c.login, c.files, got)
		}
	}
}

func TestWithoutLogins(t *testing.T) {
	const text, want = "a = \"https://me:p@ss@a.test/x\" own=http://token@b.test\n# me@c.test", "a = \"https://a.test/x\" own=http://b.test\n# me@c.test"
	if got := WithoutLogins(text); got != want {
		t.Errorf("got %q", got)
	}
}
