package dotenv

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/lists"
)

const (
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	digits = "0123456789"
)

const (
	// secretWords add to what marks a secret in the environment, since a .env file holds little else.
	secretWords = "KEY KEYS PASS PW PWD PIN OTP SALT PEPPER SEED MNEMONIC SIGNATURE HASH LICENSE AUTH PRIVATE WEBHOOK CODE SECRETS TOKENS"
	// settingWords end the names whose value may be a word.
	settingWords = "ENV ENVIRONMENT STAGE MODE LEVEL DEBUG FORMAT TYPE DRIVER ENGINE DIALECT CONNECTION PROVIDER BACKEND CHANNEL " +
		"HOST HOSTS HOSTNAME DOMAIN ADDR ADDRESS BIND PORT ORIGIN ORIGINS SCHEME PROTOCOL REGION ZONE BUCKET QUEUE PREFIX " +
		"NAME TITLE USER USERNAME DB DATABASE SCHEMA PGHOST PGUSER PGDATABASE PATH DIR FOLDER ROOT MODULE APP MODEL VERSION " +
		"TZ TIMEZONE LANG LANGUAGE LOCALE CURRENCY THEME TIMEOUT TTL INTERVAL SIZE LIMIT"
	// measureWords end the names that describe a secret without holding it, as TOKEN_TTL does.
	measureWords = "PORT TTL TIMEOUT EXPIRY EXPIRATION IN LIFETIME SECONDS MINUTES HOURS DAYS LENGTH ROUNDS"
	// bundled are the prefixes of what a web framework sends to every browser.
	bundled = "VITE_ NEXT_PUBLIC_ NUXT_PUBLIC_ EXPO_PUBLIC_ REACT_APP_ GATSBY_ PUBLIC_"
)

// IsSecret reports whether a value stays hidden. Every value does, unless both
// its name and its form show it to be a setting.
func (e Entry) IsSecret() bool {
	name := strings.ToUpper(e.Name)
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("_.-", r) })
	value, isReference := e.Value, false
	if e.quote != "'" {
		value = os.Expand(value, func(other string) string {
			if isReference = true; !isName(other, "0") {
				return "\n" // a default value, which could be anything
			}
			return "0"
		})
	}
	address, _ := url.Parse(value)
	switch {
	case value == "" && e.Value == "", isReference && value == "0" && strings.HasPrefix(e.Value, "${"), lists.In(strings.ToLower(value), "true false yes no on off null"):
		return false
	case len(words) == 0 || strings.Contains(value, "\n"):
		return true
	case address != nil && isLocalService(address):
		return false
	}
	last := words[len(words)-1]
	const longestNumber = 10
	isMeasure := len(value) <= longestNumber && isPlain(value) && strings.Contains(digits, value[:min(1, len(value))])
	switch {
	case isMeasure && lists.In(last, measureWords), address != nil && sensitive.IsLoopback(address.Hostname()) && isPlainAddress(address) && lists.In(last, "URL URI"):
		return false
	case sensitive.IsSecretVariable(name) || slices.ContainsFunc(words, func(word string) bool { return lists.In(word, secretWords) }):
		return true
	case strings.Contains(value, "://"):
		return slices.ContainsFunc(strings.Split(value, ","), func(item string) bool {
			address, err := url.Parse(strings.TrimSpace(item))
			return err != nil || !isPlainAddress(address)
		})
	case isMeasure && strings.Trim(value, digits+".") == "", strings.HasPrefix(value, "file:") && isPlain(value):
		return false
	}
	isBundled := slices.ContainsFunc(strings.Fields(bundled), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	return !isPlain(value) || !lists.In(last, settingWords) && !isBundled
}

// isLocalService recognises a database or a queue on this machine. Its password
// is of no use elsewhere, and its port stays closed until the user opens it.
func isLocalService(address *url.URL) bool {
	withoutLogin := *address
	withoutLogin.User = nil
	return sensitive.IsLoopback(address.Hostname()) && !lists.In(address.Scheme, "http https ws wss socks5 socks5h") && isPlainAddress(&withoutLogin)
}

func isPlainAddress(address *url.URL) bool {
	query, err := url.ParseQuery(address.RawQuery)
	for name, values := range query {
		if sensitive.IsSecretVariable(name) || lists.In(strings.ToUpper(name), secretWords+" SIG") || !isPlain(name+" "+strings.Join(values, " ")) {
			return false
		}
	}
	const longest = 12 // of a host's label that mixes letters and digits
	isRandom := func(label string) bool { return len(label) > longest && !isPlain(label) }
	return err == nil && address.User == nil && address.Fragment == "" && isPlain(address.Opaque+address.Path) &&
		!slices.ContainsFunc(strings.Split(address.Hostname(), "."), isRandom)
}

// isPlain reports whether text is made of what people write: words and small numbers.
func isPlain(text string) bool {
	const longest, mostParts, longestWord, longestNumber, longestMixture = 120, 12, 16, 10, 4
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" _-./:,*", r) })
	mixtures := 0
	for _, part := range parts {
		only := func(set string) bool { return strings.Trim(part, set) == "" }
		isWord := only(upper) || strings.Trim(part[1:], lower) == "" && only(upper+lower)
		isMeasurement := len(part) <= longestNumber && lists.In(strings.ToLower(strings.TrimLeft(part, digits)), "ms s m h d kb mb gb")
		switch {
		case isWord && len(part) <= longestWord, only(digits) && len(part) <= longestNumber:
		case only(upper+lower+digits) && len(part) <= longestMixture, isMeasurement, part == "sqlite3":
			mixtures++ // as in utf8, gpt-4o or 5000ms
		default:
			return false
		}
	}
	return len(text) <= longest && len(parts) <= mostParts && mixtures <= 2
}
