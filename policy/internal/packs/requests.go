package packs

import (
	"cmp"
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/intent"
)

// apiCall is a request, and the host that it goes to. The host is empty for a tool's own service.
type apiCall struct {
	intent.Request
	host, port string
}

// requestOf reads the request that curl, one of its kind, or a tool's api subcommand makes.
func requestOf(c *facts.Command) (apiCall, bool) {
	var call apiCall
	var addresses []string
	var sendsBody bool
	args := c.Rest()
	switch {
	case c.Program == "curl":
		o := argv.Parse(args, files.CurlFlags)
		call.Bodies, call.Headers = o.Values("-d -F --data --data-raw --data-binary --data-urlencode --json --form"), o.Values("-H --header")
		call.Method, addresses = o.Value("-X --request"), append(o.Values("--url"), o.Operands...)
		if sendsBody = len(call.Bodies) > 0 && !o.Has("-G --get"); o.Has("-T --upload-file") {
			call.Method = cmp.Or(call.Method, "PUT")
		}
	case c.Program == "wget":
		o := argv.Parse(args, "-O -o -P -T -t -U --method --header --post-data --body-data --post-file")
		call.Method, call.Bodies, call.Headers = o.Value("--method"), o.Values("--post-data --body-data"), o.Values("--header")
		addresses, sendsBody = o.Operands, o.Has("--post-data --post-file")
	case argv.In(c.Program, "http https xh xhs curlie"):
		operands := argv.Parse(args, "-a -A -o -p --auth --auth-type --session").Operands
		if argv.In(strings.ToUpper(argv.At(operands, 0)), httpMethods) {
			call.Method, operands = operands[0], operands[1:]
		}
		addresses, call.Bodies = operands[:min(1, len(operands))], argv.From(operands, 1)
		sendsBody = slices.ContainsFunc(call.Bodies, func(item string) bool { return strings.Contains(item, "=") && !strings.Contains(item, "==") })
	case argv.In(c.Program, clients) && argv.In(argv.At(args, 0), "api rest"):
		o := argv.Parse(args[1:], "-X -m -f -F -H -q -t -u -b -d --method --field --raw-field --header --jq --input --hostname --url --uri --body")
		call.Method, call.Bodies, call.Headers = o.Value("-X -m --method"), o.Values("-f -F -b -d --field --raw-field --body"), o.Values("-H --header")
		if call.Path = cmp.Or(o.Value("-u --url --uri"), o.Operand(0)); strings.Contains(call.Path, "://") {
			addresses = []string{call.Path}
		}
		sendsBody = len(call.Bodies) > 0 || o.Has("--input")
	default:
		return call, false
	}
	if len(addresses) > 0 {
		address := addresses[max(0, slices.IndexFunc(addresses, func(word string) bool { return strings.Contains(word, "://") }))]
		if strings.HasPrefix(address, ":") {
			address = "localhost" + address
		}
		call.host = hostOf(address)
		authority, path, _ := strings.Cut(strings.Replace(address, "://", "", 1), "/")
		call.port, call.Path = authority[strings.LastIndexByte(authority, ':')+1:], path
	}
	if call.Method = strings.ToUpper(call.Method); call.Method == "" {
		if call.Method = "GET"; sendsBody {
			call.Method = "POST"
		}
	}
	if slices.Contains(call.Bodies, "@-") {
		call.Bodies = append(call.Bodies, c.Input.Read(false))
	}
	return call, true
}

const httpMethods = "GET HEAD OPTIONS POST PUT PATCH DELETE PURGE"

// dataPorts are the usual ports of search engines, queues and other stores that are driven over HTTP.
const dataPorts = "2379 5984 6333 7700 8086 8108 8123 8200 8500 8983 9200 15672"

// isTrial reports whether a request goes to this machine, where the agent tests its own server.
// A removal from a store there counts, unless it is of one document or of a test's data.
func (call apiCall) isTrial() bool {
	isSmall := argv.Like(call.Path, "*/_doc/* */documents/*") || isTestName(call.Path)
	return isLoopback(call.host) && (!argv.In(call.port, dataPorts) || isSmall || call.Action().Effect != intent.Removes && call.statement() == "")
}

func judgeRequest(c *facts.Command, call apiCall) Hit {
	if call.isTrial() && c.Host != facts.Remote || !argv.Known(call.host) || argv.HasFlag(c.Rest(), "--help") {
		return Hit{}
	}
	hit := Hit{Specificity: 3}
	if argv.In(c.Program, clients) {
		hit.Specificity += 2
	}
	switch action := call.Action(); action.Effect {
	case intent.Removes, intent.Disrupts:
		hit.Rule, hit.Reason = &cloudDelete, removalReason(action)
	case intent.Merges:
		hit.Rule = &merge
	case intent.Changes:
		hit.Rule = &serviceSettings
	default:
		if statement := call.statement(); statement != "" {
			hit.Rule, hit.Reason = &databaseDrop, statement+destroysData
		}
	}
	return hit
}

// statement names the destructive SQL that a request carries, or returns "".
func (call apiCall) statement() string {
	if call.Method == "GET" {
		return ""
	}
	var texts []string
	for _, field := range call.Fields() {
		if argv.In(field.Name, sqlNames) {
			texts = append(texts, field.Value)
		}
	}
	for _, body := range call.Bodies {
		if first, _, _ := strings.Cut(body, " "); !strings.ContainsAny(first, "={[") {
			texts = append(texts, body)
		}
	}
	return destructiveScript(strings.Join(texts, ";"))
}

// onlyFetches reports whether a request changes nothing.
func onlyFetches(m match) bool {
	call, _ := requestOf(m.Command)
	return call.Method == "GET" || call.Path == "graphql" && call.Action().Effect == intent.Reads
}
