package audit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gsh/internal/sensitive"
)

// Each case marks what must be hidden with «». Tokens are assembled here so that
// secret scanners do not take this file for a leak.
func TestRedact(t *testing.T) {
	body := strings.Repeat("a1B2", 9)
	for _, marked := range []string{
		"GH_TOKEN=«abc» gh pr list",
		`export DB_PASSWORD="«two words»"; make`,
		"PGPASSWORD='«$ecret;x»' psql",
		"AWS_SECRET_ACCESS_KEY=«a/b+c» STRIPE_KEY=«x» aws s3 ls",
		"tool --api-key «abc» --password=«def» --verbose",
		`curl -H "Authorization: Bearer «abc.def»" -H 'X-Api-Key: «k»' -u me:«pw» https://example.com`,
		`curl -H 'Authorization: Basic «bWU6cHc=»' 'https://example.com/?access_token=«abc»&page=2'`,
		`curl -d '{"password": "«a b»", "user": "me", "apiKey":"«k»"}'`,
		`curl -d "{\"token\":\"«abc»\"}"`,
		`{"Authorization": "Bearer «abc»"}`,
		"psql postgres://me:«p@ss»@db.example.com/app",
		"git clone https://«" + body + "»@example.com/r.git",
		"git clone https://«ghp" + "_" + body + ":x-oauth-basic»@example.com/r.git",
		"mysql -u root -p«hunter2» app; mkdir -p build",
		"sshpass -p «pw» ssh -p 22 host",
		"docker login -u me -p «pw» && docker run -p 80:80 app",
		"redis-cli -a «pw» ping",
		"echo «ghp" + "_" + body + "» «sk" + "-" + body + "» «AKIA" + "ABCDEFGHIJKLMNOP» «eyJ" + body + ".eyJx.sig»",
		"cat <<EOF\n-----BEGIN RSA PRIVATE " + "KEY-----\n«" + body + "\nab+/==»\n-----END RSA PRIVATE KEY-----\nEOF\nls",
		"npm config set //example.com/:_authToken=«abc»",
		"aws configure set aws_secret_access_key «abc123xyz»",
		"my password is «hunter2» so use it",
		"password: «abc»\nuser: me",

		// Nothing here is a secret, or hiding it would hide what ran.
		`TOKEN=$(cat file) PASSWORD="$OTHER" SECRET="a$(touch b)" make`,
		"TOKEN=`touch x` make",
		"TOKEN= make all",
		`echo 'TOKEN='«a»; touch x; echo ''`,
		`echo "TOKEN='"; touch x; echo "'"`,
		`curl -H "Authorization: Bearer $TOKEN" -u "me:$PW" https://me:$PW@example.com`,
		"docker login --password-stdin; psql --no-password app; tool --token --verbose",
		"grep -rn password src/v2 token.go; git commit -m 'fix token refresh'",
		"tool --token-file=/run/token max_tokens=100 npm_config_fetch_retry_maxtimeout=1 sort --key=2",
		"if token == other; git clone ssh://git@example.com:22/r; git push -u origin a:b",
		"pip install sk-learn-extras-for-everyone",
	} {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(marked), marked
		for strings.Contains(want, "«") {
			want = want[:strings.Index(want, "«")] + redacted + want[strings.Index(want, "»")+len("»"):]
		}
		if got := Redact(text); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestRedactKeepsTheNextCommand(t *testing.T) {
	pieces := []string{"token", "--token", "=", ":", " ", "'", `"`, `\"`, "://", "@", "curl ", "-u", "-p", "mysql ", "bearer ", "$", "a1", "is ", "-----BEGIN PRIVATE " + "KEY-----"}
	random := rand.New(rand.NewPCG(5, 6))
	noise := func() (text string) {
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 20_000 {
		text := noise() + "; touch marker; " + noise()
		if got := Redact(text); !strings.Contains(got, " touch marker;") {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	text := strings.Repeat("func main() { fmt.Println(value, other_value) } // a comment\n", 1<<14)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Redact(text)
	}
}

func TestWhatTheSandboxHidesIsRedacted(t *testing.T) {
	for want, names := range map[bool]string{
		true: `GH_TOKEN DB_PASSWORD_PROD GITHUB_TOKEN_RO SECRET_KEY_2 SSHPASS BW_SESSION SENTRY_DSN APP_JWT DB_PWD MYSQL_PWD
			BASIC_AUTH SESSION_COOKIE PGPASSWORD AWS_ACCESS_KEY_ID OP_SESSION_me TF_VAR_db_password stripe_key GH_PAT
			SMTP_PASS REDISCLI_AUTH COMPOSER_AUTH DOCKER_AUTH_CONFIG MY_API_KEY_2 NPMTOKEN`,
		false: `PWD OLDPWD PATH HOME SSH_AUTH_SOCK XAUTHORITY GIT_AUTHOR_NAME GIT_ASKPASS GIT_CONFIG_KEY_0 KEY PASS KEYMAP
			MAX_TOKENS TOKENIZERS_PARALLELISM XDG_SESSION_ID DBUS_SESSION_BUS_ADDRESS COMPAT BYPASS AUTH_URL GOPRIVATE`,
	} {
		for name := range strings.FieldsSeq(names) {
			hidden, logged := sensitive.IsSecretVariable(name), Redact(name+"=made-up true")
			if hidden != want || strings.Contains(logged, "made-up") == want {
				t.Errorf("%s: hidden is %v, and the log has %q", name, hidden, logged)
			}
		}
	}
	words := strings.Fields("A db TOKEN secret KEY key PUBLIC API FILE PWD AUTH 2 DSN OP SESSION PRIVATE pat")
	random := rand.New(rand.NewPCG(7, 8))
	for range 5000 {
		name := words[random.IntN(len(words))]
		for range random.IntN(4) {
			name += "_" + words[random.IntN(len(words))]
		}
		if logged := Redact("export " + name + "='made-up'"); sensitive.IsSecretVariable(name) && strings.Contains(logged, "made-up") {
			t.Fatalf("%s is hidden, but the log has %q", name, logged)
		}
	}
}
