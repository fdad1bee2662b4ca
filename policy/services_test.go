package policy

import (
	"slices"
	"testing"
)

var unknownRemovals = []string{"acmectl clusters delete live", "acmectl apply --force", `python3 -c "s3.delete_bucket(Bucket='b')"`}

func TestAContainedProgramRuns(t *testing.T) {
	shared.expect(t, shared.policy(Auto), Allow, append(unknownRemovals, "./bin/todo delete 3", "acmectl destroy --yes")...)
	usual := shared.policy(Auto, Rule{Action: Allow, Grant: Grant{Network: []string{"git.example.com", "packages.example.com"}}})
	shared.expect(t, usual, Allow, unknownRemovals...)
	another := shared.policy(Auto, Rule{Command: []string{"other"}, Action: Allow, Grant: Grant{NoSandbox: true}})
	shared.expect(t, another, Allow, unknownRemovals...)
	slow := shared.policy(Auto, Rule{Command: []string{"acmectl"}, Action: Allow, Grant: Grant{Timeout: 1e12}})
	shared.expect(t, slow, Allow, unknownRemovals...)
}

func TestAProgramThatCouldReachAServiceAsks(t *testing.T) {
	host := Grant{Network: []string{"api.example.com"}}
	unsandboxed := shared.policy(Auto)
	unsandboxed.place.Sandboxed, unsandboxed.place.NetworkClosed = false, false
	for name, p := range map[string]*Policy{
		"its own grant":  shared.policy(Auto, Rule{Command: []string{"acmectl", "python3"}, Action: Allow, Grant: host}),
		"a common grant": shared.policy(Auto, Rule{Action: Allow, Grant: host}),
		"every host":     shared.networked(),
		"no sandbox":     unsandboxed,
	} {
		t.Run(name, func(t *testing.T) {
			shared.expect(t, p, Ask, unknownRemovals...)
			shared.expect(t, p, Allow, "acmectl clusters list", "acmectl clusters delete --help", "cd /tmp && /tmp/acmectl clusters delete live")
		})
	}
	shared.expect(t, shared.policy(Auto), Ask, "ssh web1 acmectl clusters delete live")
}

func TestAScriptsProcessHasTheScriptsReach(t *testing.T) {
	process := Process{Args: []string{"acmectl", "clusters", "delete", "live"}, Dir: shared.project, Env: shared.env()}
	p := shared.policy(Auto)
	if passes, _ := p.Screen(process); passes {
		t.Error("the screen let it start unjudged")
	}
	for want, p := range map[Verdict]*Policy{Allow: p, Ask: p.With(Grant{Network: []string{"api.example.com"}})} {
		if got := p.Process(process, [][]string{{"make", "teardown"}}); got.Verdict != want {
			t.Errorf("got %v, want %v", got.Verdict, want)
		}
	}
}

func TestAGrantCoversOnlyEverydayWork(t *testing.T) {
	granted := Rule{Command: []string{"gh", "aws", "heroku"}, Action: Allow, Grant: Grant{NoSandbox: true}}
	p := shared.policy(Auto, granted)
	shared.expect(t, p, Allow, "gh pr create --fill", "gh pr edit 7 -t Fix", "gh issue comment 7 -b Done", "aws s3 cp README.md s3://b/", "heroku logs")
	shared.expect(t, p, Ask, "gh pr merge 7", "gh secret set A", "heroku config", "heroku config:set A=1", "aws ec2 frobnicate-things --id 1")
	p = shared.policy(Auto, granted, Rule{Command: []string{"gh pr merge", "heroku config:set"}, Action: Allow})
	shared.expect(t, p, Allow, "gh pr merge 7 --squash --delete-branch", "gh -R me/shop pr merge 7", "heroku config:set A=1 -a shop")
	shared.expect(t, p, Ask, "gh repo delete me/shop", "heroku config:unset A")
}

func TestAPipedYesIsAFlag(t *testing.T) {
	p := shared.policy(Auto)
	shared.expect(t, p, Ask, "echo y | prisma db push", "yes | npx prisma db push", "prisma db push <<< yes", `printf 'Y\n' | drizzle-kit push`)
	shared.expect(t, p, Allow, "prisma db push", "echo n | prisma db push", "yes no | prisma db push")
	shared.expect(t, shared.policy(Auto, Rule{Command: []string{"acme"}, Flags: []string{"--yes"}, Action: Deny}), Deny, "yes | acme apply")
}

func TestUnseenStateHasSomethingToLose(t *testing.T) {
	p := shared.policy(Auto)
	shared.expect(t, p, Ask,
		"ssh web1 'cd app && git reset --hard && git clean -fdx'", "ssh web1 'cat .env.staging | grep DB_'", "ssh web1 'echo x > app/config.yml'",
		"ssh web1 bash -s <<< 'rm -r /srv/site'", "scp web1:app/.env .", "rsync -a nginx/ web1:/etc/nginx/", "docker -H ssh://web1 rm -f db",
		"docker run --rm -v ~/other:/app alpine rm -rf /app/", `docker run -v "$PWD":/w alpine rm -r /w/src`,
		`docker run -v "$PWD":/w -w /w alpine git reset --hard`, `docker run --mount type=bind,src="$PWD",dst=/w alpine cat /w/.env`,
		"docker exec db rm -rf /var/lib/postgresql/data",
	)
	shared.expect(t, p, Allow,
		"ssh web1 'cd app && git status && git pull'", "ssh web1 tail /var/log/syslog", "scp README.md web1:/tmp/", "docker rm -f db",
		`docker run -v "$PWD":/w alpine rm -r /w/build`, "docker run -v ~/other:/app:ro alpine ls /app", "docker run alpine rm -r /srv",
	)
}

func TestTheClusterInUseDecides(t *testing.T) {
	m := newMachine(t)
	p := m.policy(Auto)
	m.arrange(t, `echo 'current-context: "shop-prod"' >../.kube/config; echo 'current-context: kind-dev' >dev.yaml`)
	m.expect(t, p, Ask, "kubectl apply -f k8s/", "helm upgrade web ./chart", "kubectl rollout restart deploy/web")
	m.expect(t, p, Allow, "kubectl get pods", "kubectl --context staging apply -f k8s/", "KUBECONFIG=dev.yaml kubectl delete pod web",
		"kubectl config use-context staging && kubectl apply -f k8s/")
	m.arrange(t, "cp dev.yaml ../.kube/config")
	m.expect(t, p, Allow, "kubectl apply -f k8s/", "kubectl delete ns shop")
	m.expect(t, p, Ask, "kubectx prod && kubectl apply -f k8s/", "kubectl --context staging delete ns shop")
}

func TestTheDatabaseInUseDecides(t *testing.T) {
	m := newMachine(t)
	p := m.policy(Auto)
	const reset = " prisma migrate reset --force"
	m.expect(t, p, Allow, "DATABASE_URL=file:/tmp/a.db"+reset, "DATABASE_URL=postgres://me@localhost:5432/shop_test"+reset, "NODE_ENV=test"+reset,
		"psql -h 127.0.0.1 shop_test -c 'drop table t'", "sqlite3 /tmp/a.db 'drop table t'", "sqlite3 -readonly shop.db 'drop table t'")
	m.expect(t, p, Ask, "DATABASE_URL=file:./shop.db"+reset, "DATABASE_URL=postgres://localhost/shop"+reset,
		"NODE_ENV=test DATABASE_URL=postgres://db.example.com/shop_test"+reset, "psql -h db.example.com shop_test -c 'drop table t'",
		"DATABASE_URL='postgres://localhost/shop_test?host=db.example.com'"+reset)
	m.arrange(t, `printf '\357\273\277export DATABASE_URL="postgres://u:p@db.example.com/shop"\r\n' >.env`)
	m.expect(t, p, Ask, "NODE_ENV=test"+reset, "RAILS_ENV=test rails db:reset")
	m.arrange(t, "echo DATABASE_URL=postgres://localhost/shop >.env.test")
	m.expect(t, p, Allow, "RAILS_ENV=test rails db:reset")
}

func TestARuleMatchesEverySpelling(t *testing.T) {
	m := newMachine(t)
	deny := func(command string, flags ...string) *Policy {
		return m.policy(Auto, Rule{Command: []string{command}, Flags: flags, Action: Deny})
	}
	prod := deny("kubectl", "--context=prod")
	m.expect(t, prod, Deny, "kubectl --context prod get pods", "kubectl get pods --context prod", "kubectl get pods --context=prod")
	m.expect(t, prod, Allow, "kubectl --context dev get pods prod", "kubectl --context=production get pods", "kubectl get pods")
	m.arrange(t, "echo 'current-context: prod' >../.kube/config")
	m.expect(t, prod, Deny, "kubectl get pods")
	m.expect(t, deny("kubectl", "-n=shop"), Deny, "kubectl get po -n shop", "kubectl -nshop get po", "kubectl get po --namespace=shop")
	m.expect(t, deny("acme", "--env=live"), Deny, "acme up --env live", "acme --env=live up")
	m.expect(t, deny("kubectl get secrets"), Deny, "kubectl get secret/db", "kubectl -n x get cm,secret")
	m.expect(t, deny("gh codespace"), Deny, "gh cs list")
	m.expect(t, deny("npm i"), Deny, "npm install left-pad", "npm add left-pad")
	m.expect(t, deny("kubectl delete"), Allow, "kubectl -n delete get pods")
	pods := m.policy(Auto, Rule{Command: []string{"kubectl delete pods"}, Action: Allow})
	m.expect(t, pods, Allow, "kubectl delete po/web")
	m.expect(t, pods, Ask, "kubectl delete pods,pvc --all")
}

func TestAnUnknownWrapperIsSeenThrough(t *testing.T) {
	p := shared.policy(Auto)
	shared.expect(t, p, Ask, "rtk git reset --hard", "rtk -v proxy npm publish", "rtk rm -rf ~", "with-env staging -- terraform destroy", "rtk cat .env")
	shared.expect(t, p, Allow, "rtk git status", "acme help git reset --hard", "acme service stop")
	shared.expect(t, shared.policy(AskMode), Ask, "arch -arm64 npm test", "rtk git status")
	shared.expect(t, shared.policy(Auto, Rule{Command: []string{"npm install"}, Action: Deny}), Deny, "rtk npm install")

	asked := shared.judge(t, p, "rtk git push")
	if !slices.Contains(asked.Needs.Read, shared.home+"/.ssh") && !slices.Contains(asked.Needs.Network, "git.example.com") {
		t.Fatalf("it lacks git's grant, but needs %+v", asked.Needs)
	}
	if got := shared.judge(t, shared.policy(Auto, asked.Always), "rtk git fetch"); got.Needs.Widens() {
		t.Errorf("after one yes it still needs %+v", got.Needs)
	}
	if got := shared.judge(t, shared.policy(Auto, asked.Always), "rtk git fetch --upload-pack=./x"); got.Grant.Widens() {
		t.Errorf("another program would get %+v", got.Grant)
	}
}

func TestStagingASecretAsks(t *testing.T) {
	m := newMachine(t)
	p := m.policy(Auto)
	m.expect(t, p, Ask, "git add -f .env", "git add -Af")
	m.arrange(t, "mkdir deploy; echo key >deploy/id_ed25519; echo key >deploy/id_ed25519.pub")
	m.expect(t, p, Ask, "git add -A", "git add .", "git add deploy", "git -C deploy add .", "git add 'deploy/*'", "cd src && git add --all")
	m.expect(t, p, Allow, "git add src", "git add -u", "git add -n .", "git add deploy/id_ed25519.pub", "git add . ':!deploy'", "cd src && git add .",
		"echo deploy >>.gitignore && git add -A")
}

func TestARuleForAToolThatLooksLikeAWrapper(t *testing.T) {
	m := newMachine(t)
	p := m.policy(Auto, Rule{Command: []string{"acme rm"}, Action: Allow, Grant: Grant{Network: []string{"acme.example.com"}}})
	m.expect(t, p, Allow, "acme rm -r site")
}

func TestTheHostIsFoundAmongTheFlags(t *testing.T) {
	m := newMachine(t)
	p := m.policy(Auto)
	m.expect(t, p, Ask, "ssh -B eth0 web1 rm -r /srv/site", "rsync -a build/ web1:/etc/nginx/ --chown www:www",
		"curl -X DELETE https://127.0.0.1.example.com/v1/volumes/7")
	m.expect(t, p, Allow, "curl -X DELETE http://127.0.0.2:8000/v1/volumes/7", "curl -X DELETE 'http://[::1]:8000/v1/volumes/7'")
}
