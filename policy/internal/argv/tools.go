package argv

import (
	"slices"
	"strings"
)

// tool says how a program lets one command be spelled in several ways.
type tool struct {
	// valued lists the global flags that take a value, each as long or as short=long.
	valued string
	// leading is set when those flags count only before the subcommand.
	leading bool
	// aliases lists alias=subcommand, with + between words.
	aliases string
}

func toolOf(program string) (tool, bool) {
	switch program {
	case "kubectl":
		return tool{valued: "-n=--namespace -s=--server -o=--output -l=--selector --context --cluster --user --kubeconfig --as --as-group " +
			"--token --request-timeout --replicas"}, true
	case "helm":
		return tool{
			valued:  "-n=--namespace --kube-context --kubeconfig --kube-apiserver",
			aliases: "delete=uninstall del=uninstall un=uninstall ls=list hist=history",
		}, true
	case "docker":
		return tool{
			valued: "-H=--host -c=--context -l=--log-level --config", leading: true,
			aliases: "container+rm=rm container+remove=rm container+kill=kill container+stop=stop container+run=run container+exec=exec " +
				"container+create=create container+ls=ps container+list=ps image+rm=rmi image+remove=rmi image+push=push image+pull=pull " +
				"image+build=build image+ls=images volume+remove=volume+rm",
		}, true
	case "gh":
		return tool{valued: "-R=--repo --hostname", aliases: "cs=codespace co=pr+checkout ext=extension extensions=extension rs=ruleset"}, true
	case "aws":
		return tool{valued: "--profile --region --endpoint-url --output --query --color --ca-bundle"}, true
	case "gcloud":
		return tool{valued: "--project --account --configuration --format --filter --region --zone --verbosity"}, true
	case "az":
		return tool{valued: "-g=--resource-group -n=--name -o=--output --subscription --query"}, true
	case "heroku":
		return tool{valued: "-a=--app -r=--remote", aliases: "destroy=apps:destroy config:add=config:set config:remove=config:unset"}, true
	case "fly":
		return tool{valued: "-a=--app -c=--config", aliases: "app=apps secret=secrets volume=volumes vol=volumes machines=machine m=machine pg=postgres"}, true
	case "npm":
		return tool{valued: "-w=--workspace --prefix --registry", aliases: "i=install add=install rm=uninstall remove=uninstall un=uninstall " +
			"r=uninstall up=update t=test run-script=run x=exec"}, true
	}
	return tool{}, false
}

// longFlag returns the long name of a flag that takes a value, or "".
func (t tool) longFlag(name string) string {
	for entry := range strings.SplitSeq(t.valued, " ") {
		short, long, paired := strings.Cut(entry, "=")
		if !paired {
			long = short
		}
		if name == short || name == long {
			return long
		}
	}
	return ""
}

// FoldFlags writes each of a program's global flags as --long=value, so that
// no value is taken for a subcommand. described is false for a program whose
// flags are not known.
func FoldFlags(program string, args []string) (folded []string, described bool) {
	t, described := toolOf(program)
	if !described || !slices.ContainsFunc(args, IsFlag) {
		return args, described
	}
	folded = make([]string, 0, len(args))
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" || t.leading && !IsFlag(arg) {
			return append(folded, args[i:]...), true
		}
		if IsFlag(arg) {
			name, value, attached := strings.Cut(arg, "=")
			if len(name) > 2 && name[1] != '-' {
				name, value, attached = arg[:2], arg[2:], true
			}
			if long := t.longFlag(name); long != "" {
				if arg = long; attached {
					arg += "=" + value
				} else if i+1 < len(args) && !IsFlag(args[i+1]) {
					i++
					arg += "=" + args[i]
				}
			}
		}
		folded = append(folded, arg)
	}
	return folded, true
}

// Unalias spells out the aliases in a command whose flags are folded.
func Unalias(program string, args []string) []string {
	first := slices.IndexFunc(args, func(arg string) bool { return !IsFlag(arg) })
	if first < 0 {
		return args
	}
	if program == "kubectl" {
		return withFullKinds(args, first)
	}
	t, _ := toolOf(program)
	for entry := range strings.SplitSeq(t.aliases, " ") {
		if !strings.HasPrefix(entry, args[first]) {
			continue
		}
		alias, meaning, _ := strings.Cut(entry, "=")
		if words := strings.Split(alias, "+"); meaning != "" && slices.Equal(words, args[first:min(first+len(words), len(args))]) {
			return slices.Concat(args[:first], strings.Split(meaning, "+"), args[first+len(words):])
		}
	}
	return args
}

// kindAliases are Kubernetes' short names, and its plurals that are not made with an s.
const kindAliases = "po=pods svc=services deploy=deployments ns=namespaces no=nodes cm=configmaps sts=statefulsets ds=daemonsets " +
	"rs=replicasets pv=persistentvolumes pvc=persistentvolumeclaims sa=serviceaccounts cj=cronjobs ing=ingresses ingress=ingresses " +
	"crd=customresourcedefinitions crds=customresourcedefinitions sc=storageclasses storageclass=storageclasses " +
	"netpol=networkpolicies networkpolicy=networkpolicies all=all"

// withFullKinds turns kubectl's "po,svc" into "pods,services", and "po/web" into "pods web".
func withFullKinds(args []string, verb int) []string {
	at := verb + 1
	for at < len(args) && (IsFlag(args[at]) || In(args[at-1], "-f -k -p --filename --kustomize --patch")) {
		at++
	}
	if at == len(args) || !In(args[verb], "get describe delete edit patch scale label annotate") || strings.ContainsAny(args[at], "*|\x00") {
		return args
	}
	list, name, hasName := strings.Cut(args[at], "/")
	kinds := strings.Split(strings.ToLower(list), ",")
	for i, kind := range kinds {
		kind, _, _ = strings.Cut(kind, ".")
		kinds[i] = strings.TrimSuffix(kind, "s") + "s"
		for entry := range strings.SplitSeq(kindAliases, " ") {
			if alias, full, _ := strings.Cut(entry, "="); alias == kind {
				kinds[i] = full
			}
		}
	}
	words := []string{strings.Join(kinds, ",")}
	if hasName {
		words = append(words, name)
	}
	return slices.Concat(args[:at], words, args[at+1:])
}

// Singly returns the commands that a list of kinds stands for, as in "kubectl get pods,secrets".
func Singly(program string, args []string) [][]string {
	at := slices.IndexFunc(args, func(arg string) bool { return !IsFlag(arg) && strings.Contains(arg, ",") })
	if program != "kubectl" || at < 0 {
		return [][]string{args}
	}
	var commands [][]string
	for kind := range strings.SplitSeq(args[at], ",") {
		commands = append(commands, slices.Concat(args[:at], []string{kind}, args[at+1:]))
	}
	return commands
}
