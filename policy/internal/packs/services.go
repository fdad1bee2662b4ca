package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/intent"
)

// judgeService returns the rule that a command trips by what it asks of a service.
func judgeService(c *facts.Command) Hit {
	if c.Builtin {
		return Hit{}
	}
	if request, ok := requestOf(c); ok {
		return judgeRequest(c, request)
	}
	var hit Hit
	words, isAddressed := serviceWords(c)
	if isAddressed {
		if hit = judgeWords(c, words); hit.Rule == nil && (c.Depth == facts.Typed || argv.In(c.Program, clients)) {
			hit = judgeStatements(c, words)
		}
	} else if c.Code != "" && argv.IsInterpreter(c.Program) {
		hit = judgeOneLiner(c)
	}
	if hit.Rule == nil || explainsOnly(c, words) || isSpokenFor(c) || !reachesService(c) {
		return Hit{}
	}
	return hit
}

// reachesService is false where the sandbox and undo hold a program, and for a stand-in.
func reachesService(c *facts.Command) bool {
	return !isEmulated(c) && (argv.In(c.Program, clients) || !isTrialBuild(c) && (c.Reach() != facts.Contained || ReadyGrantFor(c) != nil))
}

// serviceWords returns the arguments in which a command may name what it asks of a service.
func serviceWords(c *facts.Command) (words []string, ok bool) {
	args := c.Rest()
	switch {
	case c.Guessed: // "acme rm -r x" and "acme mysql delete x" are no wrappers after all
		inner := argv.Program(argv.At(Wrapped(c), 0)) // none, when it is judged again without its flags
		return args, argv.In(inner, "rm "+databaseShells) || !isLocal(inner) && !argv.In(inner, clients) && !argv.IsShell(inner) && !argv.IsInterpreter(inner)
	case c.Role != facts.Plain && (c.Role != facts.Opaque || !argv.IsShell(c.Program)), isLocal(c.Program):
		return nil, false
	case c.Program == "java":
		at := slices.Index(args, "-jar")
		return argv.From(args, at+2), at >= 0
	case argv.IsInterpreter(c.Program) || argv.IsShell(c.Program):
		script := scriptOf(c.Args)
		if tool := commandOf(script); tool != nil && argv.In(tool.Program, "npm pnpm yarn pip") { // started through its #! line
			return nil, false
		}
		isFile := !argv.Known(c.Code) || c.Code == ""
		return argv.From(script, 1), isFile && strings.Contains(argv.At(script, 0), ".") && !strings.HasSuffix(script[0], "manage.py")
	}
	return CommandWords(c), true
}

// isSpokenFor reports whether a rule has the command's very subcommand, and so has let it pass on purpose.
func isSpokenFor(c *facts.Command) bool {
	if argv.In(c.Program, clients) {
		return anyForm(readingForms, c)
	}
	return slices.ContainsFunc(formsOf(c.Program), func(form ruleForm) bool { return form.Words != "" && form.mayMatch(c) })
}

func actionOf(c *facts.Command, words []string) intent.Action {
	grammar := intent.Unknown
	if argv.In(c.Program, "aws aliyun") {
		grammar = intent.ServiceFirst
	} else if argv.In(c.Program, clients) {
		grammar = intent.Grouped
	}
	action := intent.Of(words, grammar)
	// What a project calls its own scripts says nothing about a service.
	if action.Effect == intent.Unclear && c.Depth == facts.Typed && !strings.Contains(c.Args[0], "/") || argv.Like(c.Program, "*-nuke") {
		if own := intent.OfProgram(c.Program); own.Effect != intent.Unclear {
			return own
		}
	}
	return action
}

// judgeWords is judgeService for a command that does reach a service.
func judgeWords(c *facts.Command, words []string) Hit {
	action, isClient := actionOf(c, words), argv.In(c.Program, clients)
	hit := Hit{Specificity: 2 + 2*action.Depth}
	if action.ByFlag {
		hit.Specificity = 3 + 2*min(action.Depth, 1)
	}
	// What a script runs is mostly local work, so there only a plain removal counts.
	isDeliberate := isClient || c.Depth == facts.Typed
	disrupts := action.Effect == intent.Disrupts && isDeliberate &&
		(!action.MayBeLocal() || isClient || c.HasFlag(words, confirmingFlags) || len(action.Nouns) > 0 && c.Reach() == facts.Granted)
	switch {
	case action.IsOnTool():
	case action.Effect == intent.Removes && (isDeliberate || !action.ByFlag), disrupts:
		if hit.Rule = &cloudDelete; !isClient {
			hit.Rule = &unknownDestroy
		}
		hit.Reason = removalReason(action)
	case !isDeliberate:
	case action.Effect == intent.Merges && (isClient || argv.AnyIn(action.Nouns, "pr prs mr pull pulls request")):
		hit.Rule = &merge
	case action.Effect == intent.Changes && (isClient || action.IsOnSettings()):
		hit.Rule = &serviceSettings
	case printsSecret(c, action):
		hit.Rule = &secretPrint
	case changesProduction(action, words):
		hit.Rule, hit.Specificity = &deploy, hit.Specificity+1
	case action.Effect == intent.Unclear && argv.In(c.Program, "aws gcloud az") && len(words) > 3 && action.Depth > 1: // fewer only print a group's usage
		hit.Rule, hit.Reason = &serviceSettings, "the tool's grant covers reading and everyday writing, and this is not known to be either"
	case isForced(words) && action.MayOverwrite() && isUnknown(c.Program):
		hit.Rule, hit.Specificity = &unknownForce, 2*len(c.Args)-1
	}
	return hit
}

func removalReason(action intent.Action) string {
	if action.Effect == intent.Removes {
		return "it would remove something from a service (" + argv.Show(action.Verb) + "), where undo does not reach"
	}
	return "it would stop, cancel or reset something in a service (" + argv.Show(action.Verb) + "), where undo does not reach"
}

const confirmingFlags = "-y --yes --force --auto-approve --no-confirm --confirm --no-prompt"

// isForced also finds the flags that end a dry run which is a tool's default.
func isForced(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return argv.Like(word, "--force --no-dry-run --doit --do-it --yes-i-*") }) ||
		argv.In(argv.At(words, len(words)-1), "--execute --confirm")
}

func printsSecret(c *facts.Command, action intent.Action) bool {
	switch kind := action.Shows(); {
	case kind == "", action.Verb == "get" && kind == "credentials": // this writes a kubeconfig
		return false
	default: // a token or a password that goes down a pipe is being used, as by docker login
		return strings.HasPrefix(kind, "secret") || c.ToCaller
	}
}

// changesProduction reports whether a command deploys or migrates, and names the live stage.
func changesProduction(action intent.Action, words []string) bool {
	const stageFlags = "-e --env --environment --stage --target --profile --context"
	deploys := action.Effect == intent.Unclear && argv.AnyIn(action.Nouns, "deploy redeploy promote apply up migrate")
	if !deploys && action.Effect != intent.Changes && !argv.HasFlag(words, "--full-refresh") {
		return false
	}
	return argv.HasFlag(words, "--prod --production") || slices.ContainsFunc(argv.Parse(words, stageFlags).Values(stageFlags), intent.IsProduction)
}

// explainsOnly reports whether a command only says what it would do.
func explainsOnly(c *facts.Command, words []string) bool {
	last := argv.At(words, len(words)-1)
	return argv.HasFlag(words, harmlessFlags+" --generate-cli-skeleton --preview --simulate --noop --validate-only") || last == "help" || last == "-h" ||
		argv.In(c.Program, "rclone restic borg s3cmd") && argv.HasFlag(words, "-n")
}
