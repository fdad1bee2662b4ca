package config

import (
	"path/filepath"
	"slices"
	"strings"
)

// Credential is a [[credential]] table: a secret that the proxy adds to requests.
type Credential struct {
	// Env names the variable, which holds a placeholder for commands.
	Env string
	// Command prints the value, and runs in Dir. Without one, the value is the variable's own.
	Command []string
	Dir     string
	// Hosts are host patterns. Methods, and Paths, which are prefixes, allow all when empty.
	Hosts, Methods, Paths []string
}

var credentialKeys = []string{"credential.env", "credential.command", "credential.hosts", "credential.methods", "credential.paths"}

func (l *layer) addCredential(table *value) error {
	c, err := l.readCredential(table)
	if err != nil {
		return err
	}
	if locked := l.config.Locks("credential"); locked || l.Owner == UntrustedProject {
		l.Ignored = append(l.Ignored, Ignored{Line: table.line, Key: "credential " + c.Env, Locked: locked})
		return nil
	}
	l.config.Credentials = append(slices.DeleteFunc(l.config.Credentials, func(earlier Credential) bool { return earlier.Env == c.Env }), c)
	l.protectScripts(Hook{Command: c.Command, Dir: c.Dir})
	return nil
}

func (l *layer) readCredential(table *value) (Credential, error) {
	c := Credential{Dir: filepath.Dir(l.Path)}
	for _, v := range table.items {
		var err error
		switch v.key {
		case "env":
			if c.Env, err = variable(v); err != nil {
				err = v.wrong(`the name of one variable, such as "SHOP_TOKEN"`)
			}
		case "command":
			if c.Command, err = l.hookCommand(v, c.Dir); err == nil && (len(c.Command) == 0 || c.Command[0] == "") {
				err = errorAt(v.line, `this credential's command names no program; write one as in command = ["op", "read", "..."]`)
			}
		case "hosts":
			c.Hosts, err = listOf(host)(v)
		case "methods":
			c.Methods, err = nonEmpty(v, method)
		case "paths":
			c.Paths, err = nonEmpty(v, pathPrefix)
		default:
			err = unknownKey(v, "credential", l.allKeys())
		}
		if err != nil {
			return c, err
		}
	}
	switch {
	case c.Env == "":
		return c, errorAt(table.line, `a credential names one variable, as in env = "SHOP_TOKEN"`)
	case !slices.ContainsFunc(c.Hosts, func(pattern string) bool { return pattern[0] != '!' }):
		return c, errorAt(table.line, `the credential %s names no hosts; add them, as in hosts = ["api.example.com"]`, c.Env)
	case slices.ContainsFunc(c.Hosts, isTooWide):
		return c, errorAt(table.line, "the credential %s would go to hosts that anyone can own; name its hosts in place of the wildcard or range", c.Env)
	}
	return c, nil
}

// isTooWide recognises "*", "*.com" and ranges of addresses.
func isTooWide(pattern string) bool {
	name, _, _ := strings.Cut(pattern, ":")
	return strings.HasPrefix(name, "*") && strings.Count(strings.TrimSuffix(name, "."), ".") < 2 || pattern[0] != '!' && strings.Contains(pattern, "/")
}

// nonEmpty reads a list that allows everything when it is left out.
func nonEmpty(v *value, each func(*value) (string, error)) ([]string, error) {
	list, err := listOf(each)(v)
	if err == nil && len(list) == 0 {
		err = errorAt(v.line, "%s is empty, so no request would get the credential; leave it out to allow all", v.key)
	}
	return list, err
}

func method(v *value) (string, error) {
	word, err := name(v)
	if word = strings.ToUpper(word); err == nil && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		err = v.wrong(`an HTTP method, such as "GET"`)
	}
	return word, err
}

func pathPrefix(v *value) (string, error) {
	prefix, err := name(v)
	if err == nil && (!strings.HasPrefix(prefix, "/") || strings.ContainsAny(prefix, "*?")) {
		err = v.wrong(`the start of a path, such as "/v1/orders/"`)
	}
	return prefix, err
}
