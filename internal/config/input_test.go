package config

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "mode = \"ask\"\ntimeout = \"90s\"\n[[rule]]\nid = \"é\"\ncommand = [\"npm i\"]\naction = \"deny\"\nreason = \"\"\"a\nb\"\"\"\n"
	wide := func(order binary.AppendByteOrder, text string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			out = order.AppendUint16(out, unit)
		}
		return string(out)
	}
	m := newMachine(t)
	want := values(m.own(plain).load())
	for name, content := range map[string]string{
		"BOM":             "\ufeff" + plain,
		"CRLF":            strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16LE":        wide(binary.LittleEndian, "\ufeff"+plain),
		"UTF-16BE":        wide(binary.BigEndian, "\ufeff"+plain),
		"seconds":         strings.Replace(plain, `"90s"`, "90", 1),
		"spelt out":       strings.Replace(plain, "90s", "1 min 30 sec", 1),
		"capitals":        strings.Replace(plain, "deny", "Deny", 1),
		"string for list": strings.Replace(plain, `["npm i"]`, `"npm i"`, 1),
		"one [rule]":      strings.Replace(plain, "[[rule]]", "[rule]", 1),
		"inline":          "mode='ask'\ntimeout=90.0\nrule=[{id='é',command='npm i',action='deny',reason=\"a\\nb\"}]",
	} {
		t.Run(name, func(t *testing.T) { same(t, values(m.own(content).load()), want) })
	}
}

func TestFaultsNameTheirLineAndFix(t *testing.T) {
	const rule = "[[rule]]\ncommand = 'x'\n"
	for content, want := range map[string]string{
		"\ntimout = 3":                             `config.toml:2: unknown key "timout"; did you mean "timeout"?`,
		"[sandbox]\nnetworkIsolation = false":      `:2: unknown key "networkIsolation" in [sandbox]; did you mean "network_isolation"?`,
		"[[rules]]\nid = 'x'":                      `:1: unknown key "rules"; did you mean "rule"?`,
		"[sandbox]\n\nmode = 'ask'":                `:3: unknown key "mode" in [sandbox]; it belongs at the top of the file`,
		"allowed_mounts = []":                      "it belongs under [sandbox]",
		"[network]\nzzz = 1":                       "the keys here are allow, host_ports, publish",
		"Mode = 'ask'":                             `did you mean "mode"?`,
		rule + "action = 'deny'\nAction = 'allow'": `:4: duplicate key "Action": line 3 already sets "action"`,
		"mode = 'ask'\nmode = 'auto'":              `:2: duplicate key "mode": line 1`,
		"[sandbox]\n[Sandbox]":                     `:2: duplicate key "Sandbox"`,
		"[sandbox]\n[sandbox]":                     ":2: duplicate table",
		"[rule]\n[rule]":                           "start each with [[rule]]",
		"mode = 'ask'\nmode.x = 1":                 ":2: \"mode\", on line 1, has no keys below it",
		"sandbox = false":                          "write sandbox.enabled = false",
		"[[sandbox]]":                              "must be a table that starts with [sandbox]",
		"rule = 'x'":                               "starts with [[rule]]",
		rule:                                       ":1: this rule has no action",
		rule + "action = 1":                        ":3: action must be allow, ask or deny, not 1",
		rule + "action = 'deny'\nwrite = '/x'":     "cannot also grant",
		rule + "flags = '-r -f'":                   "one flag in each string",
		rule + "resaon = ''":                       `did you mean "reason"?`,
		"[[rule]]\naction = 'allow'":               "names no command",
		"[[rule]]\ncommand = []\nenv = 'A'":        "names no command",
		"[[rule]]\nsandbox = false":                "every command out of the sandbox",
		"[[hook]]\ntimeout = 1":                    "names no program",
		"[[hook]]\ncommand = 'a | b'":              "not run by a shell",
		"timeout = -1":                             "timeout must be a length of time",
		"timeout = '1h30'":                         "timeout must be a length of time",
		"timeout = '9999999999h'":                  "timeout must be a length of time",
		"timeout = ['1s']":                         "not a list",
		"timeout = 00:30:00":                       "timeout must be a length of time",
		"audit.max_size = 10":                      `give a unit, as in "10MB"`,
		"audit.syslog = 'udp://example.com'":       "local socket",
		"sandbox.enabled = 0":                      "must be true or false, not 0",
		"network.publish = [\n80,\n70000]":         ":3: publish must be a whole number from 1 to 65535",
		"network.allow = 'https://example.com/a'":  `a host such as "example.com"`,
		"network.allow = 'a.example, b.example'":   "a list of hosts",
		"sandbox.allowed_mounts = '$UNSET/'":       "$UNSET, which is not set",
		"sandbox.allowed_mounts = ''":              "must be some text",
		"sandbox.read = '*.pem'":                   "no wildcard",
		"sandbox.hide = '*'":                       "less than everything",
		"locked = 'mode'":                          "only the administrator's file",
		"\n\nmode = ask":                           ":3: not valid TOML",
		"timeout = 30s":                            "put text in quotes",
		"human_login = True":                       "true or false in lower case",
		"mode = “ask”":                             "curly quotes",
		"mode: ask":                                "write key = value",
		`sandbox.read = "C:\Users"`:                "single quotes",
		"m\x00o\x00d\x00e\x00":                     "save the file as UTF-8",
		"# caf\xe9":                                "save the file as UTF-8",
		"\"\\u001b[2J\" = 1":                       `unknown key "\x1b[2J"`,
		strings.Repeat("#", 5<<20):                 "larger than the limit",
	} {
		newMachine(t).own(content).fails(want)
	}
	newMachine(t).admin("locked = ['sandbox.enable']").fails(`did you mean "sandbox.enabled"?`)
}

func TestDamagedFilesLoadOrNameALine(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 2)), newMachine(t)
	const junk = "[]{}=\"'.,\n#\\ 0a\xff"
	for range 2000 {
		content := []byte(loosest[:1+random.IntN(len(loosest))])
		for range random.IntN(3) {
			content[random.IntN(len(content))] = junk[random.IntN(len(junk))]
		}
		err := m.loader().apply("file", User, content)
		if fault, ok := errors.AsType[*Error](err); err != nil && (!ok || fault.Line == 0) {
			t.Fatalf("%q: %v", content, err)
		}
	}
}
