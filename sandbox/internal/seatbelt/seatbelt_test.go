package seatbelt

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden profiles")

func TestGoldenProfiles(t *testing.T) {
	const project = "/Users/dev/project"
	for name, rules := range map[string]Rules{
		"workspace": {
			Writable:  []string{project, "/private/tmp", "/Users/dev/.local/state/gsh/cache"},
			Protected: []string{project + "/.git/hooks", project + "/.git/config", project + "/.gsh.toml"},
			Hidden:    []string{"/Users/dev/.ssh", "/Users/dev/.local/state/gsh", project + "/.env"},
			Readable:  []string{"/Users/dev/.ssh/known_hosts"},
			Sockets:   []string{project},
			OwnSocket: "/private/tmp/gsh-call1.sock",
			Tag:       "call1",
		},
		"open": {
			Writable:    []string{"/", "/Users/dev/.ssh"},
			Hidden:      []string{"/Users/dev/.ssh"},
			Devices:     []string{"/dev/cu.usbserial"},
			OpenNetwork: true,
			Keychain:    true,
			Tag:         "call2",
		},
	} {
		profile := Generate(rules)
		got := profile.Text + "\n"
		for i, path := range profile.Paths {
			got += fmt.Sprintf("; %s = %s\n", parameter(i), path)
		}
		file := "testdata/" + name + ".sb"
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(file); err != nil || string(want) != got {
			t.Errorf("%s differs (%v); run with -update and review the change. Got:\n%s", file, err, got)
		}
	}
}

func TestPathsNeverEnterTheText(t *testing.T) {
	const path = "/tmp/%\"))\n(allow default) ;\\"
	profile := Generate(Rules{Writable: []string{path}})
	if plain := Generate(Rules{Writable: []string{"/tmp/plain"}}); profile.Text != plain.Text {
		t.Errorf("the path changed the profile:\n%s", profile.Text)
	}
	if got := profile.Command("-x")[3:]; !slices.Equal(got, []string{"-D", "P0=" + path, "--", "-x"}) {
		t.Errorf("got %q", got)
	}
	if strings.Count(profile.Text, "(") != strings.Count(profile.Text, ")") {
		t.Error("the parentheses do not balance")
	}
}
