package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/inline"
	"gsh/policy/internal/intent"
)

// networkLibraries are those in whose company a bare delete() is a service's, and not a map's.
const networkLibraries = "requests httpx axios got ky boto3 stripe braintree twilio github octokit kubernetes supabase firebase_admin"

// judgeOneLiner finds a library's call that removes something from a service, in code that the line spells out.
func judgeOneLiner(c *facts.Command) Hit {
	if strings.Contains(c.Code, "localhost") || strings.Contains(c.Code, "127.0.0.1") || !mentionsRemoval(c.Code) {
		return Hit{}
	}
	names := inline.Names(c.Program, c.Code)
	usesNetwork := slices.ContainsFunc(names, func(name inline.Name) bool { return !name.Called && argv.In(name.Text, networkLibraries) })
	fetches := slices.ContainsFunc(names, func(name inline.Name) bool { return name.Called && argv.In(name.Text, "fetch request Request") })
	for _, name := range names {
		var action intent.Action
		switch {
		case name.Quoted && name.Text == "DELETE" && fetches, name.Called && usesNetwork && argv.In(name.Text, "delete del"):
			action = intent.Action{Effect: intent.Removes, Verb: name.Text}
		case name.Called && name.IsMethod:
			action = intent.OfMethod(name.Text)
		}
		if action.Effect == intent.Removes {
			return Hit{Rule: &unknownDestroy, Reason: removalReason(action), Specificity: 2*len(c.Args) - 1}
		}
	}
	return Hit{}
}

// mentionsRemoval spares most code a closer look.
func mentionsRemoval(code string) bool {
	return argv.Like(strings.ToLower(code), "*del* *remove* *drop* *destroy* *purge* *terminate* *clear* *flush* *empty* *truncate*")
}
