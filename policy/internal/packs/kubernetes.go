package packs

var kubernetesRules = []*Rule{&clusterDelete}

var clusterDelete = Rule{
	ID:      "cluster-delete",
	Reason:  "it would delete, take down or replace what runs in a cluster",
	Instead: "show the user what would go, with `kubectl delete --dry-run=client -f FILE` or `helm status NAME`",
	Covers:  "Any change, when the context or the namespace is named for production. Nothing, in a cluster on this machine such as kind's or minikube's.",
	Forms: []Form{
		{Program: "kubectl", Words: "delete|drain|cordon|delete-project", When: inKeptCluster},
		{Program: "kubectl", Words: "replace|apply", Flags: "--force --prune", When: inKeptCluster},
		{Program: "kubectl", Words: "scale", Flags: "--replicas=0", When: inKeptCluster},
		{Program: "kubectl", Words: "rollout undo", When: inKeptCluster},
		{Program: "kubectl", Words: "taint ** *:NoExecute", When: inKeptCluster},
		{Program: "kubectl", Words: "config delete-*|unset"},
		{Program: "kubectl", Words: "apply|create|patch|edit|set|scale|autoscale|replace|label|annotate|taint|expose", When: inProduction},
		{Program: "kubectl", Words: "rollout restart|pause", When: inProduction},
		{Program: "helm", Words: "uninstall|rollback", When: inKeptCluster},
		{Program: "helm", Words: "upgrade", Flags: "--force --reset-values", When: inKeptCluster},
		{Program: "helm", Words: "install|upgrade", When: inProduction},
		{Program: "microk8s", Words: "reset"}, {Program: "kapp", Words: "delete"}, {Program: "tilt", Words: "down"},
		{Program: "helmfile", Words: "destroy|delete"}, {Program: "kubeadm", Words: "reset"}, {Program: "istioctl", Words: "uninstall"},
		{Program: "kind", Words: "delete"}, {Program: "minikube", Words: "delete"}, {Program: "k3d", Words: "* delete"},
		{Program: "skaffold", Words: "delete"}, {Program: "talosctl", Words: "reset"},
	},
	Match:   []string{"kubectl --context live -n shop delete pvc --all", "helm -n shop delete web", "kubectl scale deploy web --replicas 0"},
	NoMatch: []string{"kubectl -n delete get pods", "kubectl --context kind-dev delete pod web", "kubectl auth can-i delete pods", "helm list"},
}
