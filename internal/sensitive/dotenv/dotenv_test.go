package dotenv

import (
	"slices"
	"strings"
	"testing"
)

func TestWithoutSecretsKeepsEveryName(t *testing.T) {
	for content, want := range map[string]string{
		"A=x\n# B=2\n\n export C = 'x' # y\nD=":                              "A=\nexport C=\nD=\n",
		"\ufeffA=x\r\nPORT=2\r\n":                                            "A=\nPORT=2\n",
		"\xff\xfeA\x00=\x00x\x00":                                            "A=\n",
		"A=\"one\nsecret=two\\\"\nmore=3\"\nB=2\n":                           "A=\nB=2\n",
		"A='never closed\nsecret=1\n":                                        "A=\n",
		"A=-----BEGIN KEY-----\nc2Vj=\n-----END KEY-----\nB=1\nc2VjcmV0IQ==": "A=\nB=1\n",
		"A=one\\\nsecret=two\nB=1\nhttps://host/?secret=1\nc2VjcmV0c2VjcmU=": "A=\nB=1\n",
		"APP_NAME=\"My Shop\" # hunter2\nPORT=80 # hunter2\nB= # hunter2\n":  "APP_NAME=\"My Shop\"\nPORT=80\nB=\n",
	} {
		if got, _ := WithoutSecrets([]byte(content)); got != want {
			t.Errorf("%q gives %q, want %q", content, got, want)
		}
	}
	if _, blanked := WithoutSecrets([]byte("API_KEY=a\nPORT=1\nEMPTY_TOKEN=\n")); !slices.Equal(blanked, []string{"API_KEY"}) {
		t.Errorf("blanked %q", blanked)
	}
}

func TestSettingsAndSecrets(t *testing.T) {
	const settings = `PORT=3000
NODE_ENV=development
LOG_LEVEL=debug
DEBUG=app:*
WORKERS=4
HOST=0.0.0.0
FEATURE_AUTH=true
AWS_REGION=eu-west-1
TZ=Europe/Paris
DB_USER=postgres
POSTGRES_DB=shop_dev
DJANGO_SETTINGS_MODULE=shop.settings.dev
TOKEN_TTL=3600
JWT_EXPIRES_IN=15m
DATABASE_URL=postgres://app:app@localhost:5432/app
DATABASE_URL="postgresql://app:${DB_PASSWORD}@127.0.0.1:5432/app?schema=public"
DATABASE_URL=file:./dev.db
DATABASE_URL=sqlite:///db.sqlite3
REDIS_URL=redis://[::1]:6379/0
DB_DSN=mysql://root@localhost/shop
API_URL=http://localhost:${PORT}/api/v1
AUTH_URL=http://localhost:3000
BASE_URL=https://api.example.com/v2
CORS_ORIGINS=http://localhost:5173,https://example.com
VITE_GREETING=Hello there
OTHER=${PORT}`
	const secrets = `API_KEY=placeholder
KEY=1234
ADMIN_PIN=1234
DB_PASSWORD=postgres
DB_PASS=5432
STRIPE=sk_live_51abcDEF234ghi
ANYTHING=correcthorse
CARD=4242424242424242
APP_NAME=aB3dE5gH7jK9
SESSION_SECRET=development
VITE_API_KEY=hunter
DATABASE_URL=postgres://app:app@db.example.com/app
DATABASE_URL=postgres://app:app@localhost.example.com/app
DATABASE_URL=postgres://localhost:x@db.example.com/app
DATABASE_URL=postgres://localhost/app?password=hunter
DATABASE_URL=app:hunter@tcp(db:3306)/app
HTTP_PROXY=http://me:hunter@localhost:3128
API_URL=https://example.com/?token=hunter
API_URL=http://localhost/?key=hunter
RPC_URL=https://rpc.example.com/v3/0123456789abcdef0123456789abcdef
SLACK_WEBHOOK_URL=https://hooks.example.com/services/one/two
SENTRY_DSN=https://abc@errors.example.com/1
LIST_URL=https://example.com,https://me:hunter@example.com
HOST=${OTHER:-hunter2hunter2}
PASSWORD=$ecret!
PASSWORD='$ecret'
PASSWORD=pa$$word
TENANT_NAME=ab12-cd34-ef56-gh78`
	for want, list := range map[bool]string{false: settings, true: secrets} {
		for line := range strings.Lines(list) {
			if got := Parse([]byte(line))[0].IsSecret(); got != want {
				t.Errorf("%s: secret is %v", strings.TrimSpace(line), got)
			}
		}
	}
}
