package intent

import (
	"strings"

	"gsh/policy/internal/argv"
)

// The verbs.
const (
	// gluing verbs are plain even without a hyphen, as in ldapdelete and removenode.
	gluing   = "delete remove destroy purge unregister truncate"
	removing = gluing + " del rm rmi rmr rmdir rmdirs rmtree deltree rb terminate drop wipe nuke erase prune flushall flushdb unset untag undefine " +
		"revoke deregister unpublish deprovision decommission teardown expunge forget obliterate yank deletion shred undeploy"
	resetting = "reset uninstall rollback failover switchover demote drain evict deallocate deactivate suspend unprotect seal " +
		"cancel void refund ban kick rotate regenerate rekey roll reimage overwrite retire deprecate"
	// tidying verbs are as often about a tool's own processes or files. So are the other halting ones, when they stand alone.
	tidying = "stop halt kill abort quit restart pause down off close clear clean cleanup flush trim gc compact unlink unpin restore rebuild"
	halting = tidying + " shutdown poweroff reboot disable leave abandon detach disassociate dissociate disconnect unbind unassign " +
		"unmap unshare unsubscribe empty expire invalidate discard dismiss archive revert reverse recreate renew"
	changing = "set put update edit patch modify replace change rename alter upsert transfer toggle swap activate scale resize repair mv move chmod setacl setpolicy"
	// loading verbs are everyday writing, unless what they write is a secret or a setting.
	loading = "write upload import push sync mirror load"
	adding  = "create add new init install generate gen open comment send clone fork cp copy mb mk make login logout exec execute ssh scp " +
		"start run rerun retry invoke call trigger submit publish pub tag register request checkout connect assume enable build configure"
	showing = "get show view read access reveal export download print cat decrypt retrieve fetch dump"
	reading = showing + " list ls describe inspect info status tail head lookup explain help diff validate lint preview plan wait " +
		"simulate estimate log logs search find query scan filter select check test verify url history watch top whoami ping stat " +
		"stats summary browse discover receive pull poll consume sub detect analyze compare evaluate exists presign du extract mount " +
		"encrypt sign decode what can"
	// alsoNouns are verbs that also name a group of commands, as in "logs delete".
	alsoNouns = "list view access export comment plan preview login copy log logs search query scan filter check test history watch " +
		"stats summary trigger tag request connect build configure execute mount call pull pub sub dump download " + loading +
		" transfer update patch change scale restore archive refund reset rollback failover cleanup"
	// neutral words come before a verb without changing what it does.
	neutral = "admin batch bulk do force"
)

// The nouns, in the singular.
const (
	secrets = "secret password credential token apikey"
	// settings decide how a service behaves, or who may use it.
	settings = secrets + " key env var variable config configuration setting appsetting parameter policy protection acl permission " +
		"role iam dns rrset rule ruleset kv visibility collaborator service"
	// stores are what services keep, and programs seldom keep by themselves.
	stores = "bucket blob object index indice table database db collection document queue topic stream subscription volume snapshot backup " +
		"cluster instance stack zone deployment namespace repository repo customer user account secret dataset eventdata data"
	// everyday things are changed as part of ordinary work, and are easily changed back.
	everyday = "pr mr issue comment label review reviewer assignee reaction milestone ticket thread gist item object tag metric " +
		"event data message notification subscriber draft note task todo card kubeconfig default"
	// minor things are not missed when they are removed.
	minor = "comment label reaction reviewer assignee labelable dep dependency"
	// ownParts are parts of the tool itself, when they are its first word.
	ownParts = "config configure context profile account alias plugin extension component completion autocomplete version self " +
		"telemetry analytic cache daemon hook mcp skill toolchain dev local"
	// costly things take something away by being created.
	costly = "refund reversal payout invalidation purge deletion cancellation"
)

// Tokens splits a name at punctuation and at capitals, and puts it in lower case.
func Tokens(name string) []string {
	var tokens []string
	start := 0
	for i := 0; i <= len(name); i++ {
		ends := i == len(name) || !isAlphanumeric(name[i])
		if !ends && (i == 0 || !isUpper(name[i]) || isUpper(name[i-1])) {
			continue
		}
		if i > start {
			tokens = append(tokens, strings.ToLower(name[start:i]))
		}
		if start = i; ends {
			start++
		}
	}
	return tokens
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

func isAlphanumeric(b byte) bool { return isUpper(b) || 'a' <= b && b <= 'z' || '0' <= b && b <= '9' }

// isName reports whether a word could be a subcommand, and not a path, an address or a sentence.
func isName(word string) bool {
	const longest = 80
	if word == "" || len(word) > longest || !isAlphanumeric(word[0]) || strings.Contains(word, "::") {
		return false
	}
	return !strings.ContainsFunc(word, func(r rune) bool {
		return r > 'z' || !isAlphanumeric(byte(r)) && !strings.ContainsRune("-_:", r)
	})
}

// isA reports whether a noun, in the singular or the plural, is in a list.
func isA(noun, list string) bool {
	if stem, ok := strings.CutSuffix(noun, "ies"); ok {
		return argv.In(stem+"y", list)
	}
	return argv.In(noun, list) || argv.In(strings.TrimSuffix(noun, "s"), list) || argv.In(strings.TrimSuffix(noun, "es"), list)
}

func effectOf(verb string) Effect {
	switch {
	case argv.In(verb, reading):
		return Reads
	case argv.In(verb, adding):
		return Adds
	case argv.In(verb, removing), isGlued(verb):
		return Removes
	case argv.In(verb, resetting), argv.In(verb, halting):
		return Disrupts
	case argv.In(verb, changing), argv.In(verb, loading):
		return Changes
	case verb == "merge":
		return Merges
	}
	return Unclear
}

// isGlued finds a verb of removal at either end of a word. It passes over "deleted", "remover" and "undelete".
func isGlued(word string) bool {
	for verb := range strings.SplitSeq(gluing, " ") {
		if rest, ok := strings.CutPrefix(word, verb); ok {
			return !argv.In(rest, "d s r rs ed er ers ing able")
		} else if rest, ok := strings.CutSuffix(word, verb); ok {
			return !argv.In(rest, "un no")
		}
	}
	rest, ok := strings.CutPrefix(word, "del")
	return ok && isA(rest, stores)
}

// IsProduction reports whether the name of a cluster, a host or a stage marks it as the live one.
func IsProduction(name string) bool {
	tokens := Tokens(name)
	for i, token := range tokens {
		if argv.In(strings.TrimRight(token, "0123456789"), "prod production prd") && !argv.In(argv.At(tokens, i-1), "non pre not") {
			return true
		}
	}
	return false
}
