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
	if argv.In(c.Program, "pwsh powershell") {
		return judgeCmdlets(c)
	}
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
			return removalHit(c, action)
		}
	}
	return Hit{}
}

// judgeCmdlets leaves out those that PowerShell has for its own files and session.
func judgeCmdlets(c *facts.Command) Hit {
	for statement := range strings.FieldsFuncSeq(c.Code, func(r rune) bool { return strings.ContainsRune("\n;|{", r) }) {
		cmdlet := argv.At(strings.Fields(statement), 0)
		if noun, removes := strings.CutPrefix(strings.ToLower(cmdlet), "remove-"); removes && !argv.Like(noun, "item* variable module job alias ps*") {
			return removalHit(c, intent.Action{Effect: intent.Removes, Verb: cmdlet})
		}
	}
	return Hit{}
}

// removalHit is for a removal in a command's text, which only a rule for the whole command allows.
func removalHit(c *facts.Command, action intent.Action) Hit {
	return Hit{Rule: &unknownDestroy, Reason: removalReason(action), Specificity: 2*len(c.Args) - 1}
}

// mentionsRemoval spares most code a closer look.
func mentionsRemoval(code string) bool {
	return argv.Like(strings.ToLower(code), "*del* *remove* *drop* *destroy* *purge* *terminate* *clear* *flush* *empty* *truncate*")
}
