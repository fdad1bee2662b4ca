package config

import (
	"strings"
	"testing"
)

func TestBadCredentials(t *testing.T) {
	const named = "env = \"SHOP_TOKEN\"\n"
	const whole = named + "hosts = [\"api.example.com\"]\n"
	for table, want := range map[string]string{
		`hosts = ["api.example.com"]`:      "names one variable",
		`env = "*_TOKEN"`:                  "name of one variable",
		named:                              "SHOP_TOKEN names no hosts",
		named + `hosts = ["!example.com"]`: "SHOP_TOKEN names no hosts",
		named + `hosts = ["*"]`:            "SHOP_TOKEN would go to hosts",
		named + `hosts = ["*:443"]`:        "SHOP_TOKEN would go to hosts",
		named + `hosts = ["*.com."]`:       "SHOP_TOKEN would go to hosts",
		named + `hosts = ["::/0"]`:         "SHOP_TOKEN would go to hosts",
		whole + `methods = []`:             "methods is empty",
		whole + `methods = ["GET /"]`:      "an HTTP method",
		whole + `paths = ["/v1/*"]`:        "the start of a path",
		whole + `command = []`:             "names no program",
		whole + `value = "hunter2"`:        `unknown key "value"`,
	} {
		l := &loader{config: Default()}
		err := l.apply("config.toml", User, []byte("[[credential]]\n"+table))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", table, err, want)
		}
	}
}
