package packs

import (
	"slices"

	"gsh/policy/internal/argv"
)

var kubernetesRules = []*Rule{&clusterDelete}

var clusterDelete = Rule{
	ID:      "cluster-delete",
	Reason:  "it would delete, take down or replace what runs in a cluster",
	Instead: "show the user what would go, with `kubectl delete --dry-run=client -f FILE` or `helm status NAME`",
	Forms: []Form{
		{Program: "kubectl", Words: "delete|drain|delete-project"},
		{Program: "kubectl", Words: "replace|apply", Flags: "--force --prune"},
		{Program: "kubectl", Words: "scale", When: func(m match) bool { return argv.Parse(m.Rest(), "--replicas").Value("--replicas") == "0" }},
		{Program: "helm", Words: "uninstall|delete|del|un|rollback"},
		{Program: "helm", Words: "upgrade", Flags: "--force"},
		{Program: "kubectl", Words: "cordon|rollout", When: func(m match) bool { return argv.AnyIn(m.Args, "cordon undo") }},
		{Program: "kubectl", Words: "apply|patch|edit|set|scale|replace", When: inProduction}, {Program: "helm", Words: "install|upgrade", When: inProduction},
		{Program: "microk8s", Words: "reset"}, {Program: "kapp", Words: "delete"}, {Program: "tilt", Words: "down"},
		{Program: "helmfile", Words: "destroy|delete"},
		{Program: "kubeadm", Words: "reset"}, {Program: "eksctl", Words: "delete"}, {Program: "kops", Words: "delete"},
		{Program: "kind", Words: "delete"}, {Program: "minikube", Words: "delete"}, {Program: "k3d", Words: "* delete"},
		{Program: "argocd", Words: "* delete|rm"}, {Program: "flux", Words: "delete|uninstall"}, {Program: "istioctl", Words: "uninstall"},
		{Program: "skaffold", Words: "delete"}, {Program: "velero", Words: "** delete"}, {Program: "talosctl", Words: "reset"},
		{Program: "nomad", Words: "** stop|purge"}, {Program: "etcdctl", Words: "del"}, {Program: "consul", Words: "kv delete"},
	},
	Match:   []string{"kubectl --context live -n shop delete pvc --all", "helm -n shop delete web", "kubectl scale deploy web --replicas 0"},
	NoMatch: []string{"kubectl -n shop get pod delete", "kubectl auth can-i delete pods", "helm list"},
}

// inProduction goes by the name of the context, the namespace or the inventory.
func inProduction(m match) bool {
	const flags = "-n -i --context --kube-context --namespace --inventory"
	return slices.ContainsFunc(argv.Parse(m.Rest(), flags).Values(flags), func(name string) bool {
		return argv.Like(name, "prod prod-* *-prod *production* prod.*") && !argv.Like(name, "*non*prod* *pre*prod*")
	})
}
