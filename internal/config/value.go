package config

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"gsh/internal/network/hostpattern"
)

// wrong reports that v is not what its key takes.
func (v *value) wrong(want string) error {
	got := v.text
	switch v.kind {
	case unstable.String:
		got = quoted(v.text)
	case unstable.Array:
		got = "a list"
	case unstable.Table:
		got = "a table"
	}
	return errorAt(v.line, "%s must be %s, not %s", v.key, want, got)
}

// word returns a scalar in the form that does not depend on how it was typed.
func (v *value) word() string { return strings.ToLower(strings.TrimSpace(v.text)) }

func text(v *value) (string, error) {
	if v.kind != unstable.String {
		return "", v.wrong("text in quotes")
	}
	return strings.TrimSpace(v.text), nil
}

func name(v *value) (string, error) {
	s, err := text(v)
	if err == nil && (s == "" || strings.Contains(s, "\x00")) {
		err = v.wrong("some text")
	}
	return s, err
}

func boolean(v *value) (bool, error) {
	if word := v.word(); word == "true" || word == "false" {
		return word == "true", nil
	}
	return false, v.wrong("true or false")
}

func between[T int | uint16](low, high T) func(*value) (T, error) {
	return func(v *value) (T, error) {
		base := 10
		if v.kind == unstable.Integer {
			base = 0
		}
		n, err := strconv.ParseInt(v.word(), base, 64)
		if err != nil || n < int64(low) || n > int64(high) {
			return 0, v.wrong("a whole number from " + strconv.Itoa(int(low)) + " to " + strconv.Itoa(int(high)))
		}
		return T(n), nil
	}
}

func oneOf[T ~string](choices ...T) func(*value) (T, error) {
	return func(v *value) (T, error) {
		word := T(strings.ReplaceAll(v.word(), "_", "-"))
		if v.kind == unstable.String && slices.Contains(choices, word) {
			return word, nil
		}
		var words []string
		for _, choice := range choices {
			words = append(words, string(choice))
		}
		last := len(words) - 1
		err := v.wrong(strings.Join(words[:last], ", ") + " or " + words[last])
		if located, ok := errors.AsType[*Error](err); ok && closest(v.text, words) != "" {
			located.Message += "; did you mean " + quoted(closest(v.text, words)) + "?"
		}
		return "", err
	}
}

// quantity adds up the numbers in text, each scaled by its unit, as in
// "1h 30m". A number may lack its unit only when it stands alone.
func quantity(text string, scale func(unit string) float64) (total int64, ok bool) {
	text = strings.ReplaceAll(text, "_", "")
	sum := 0.0
	for first := true; first || text != ""; first = false {
		rest := strings.TrimLeft(text, "0123456789.")
		n, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		rest = strings.TrimSpace(rest)
		text = strings.TrimLeftFunc(rest, unicode.IsLetter)
		unit := rest[:len(rest)-len(text)]
		if err != nil || scale(unit) == 0 || unit == "" && (!first || text != "") {
			return 0, false
		}
		sum += n * scale(unit)
		text = strings.TrimSpace(text)
	}
	return int64(math.Ceil(sum)), sum < 1<<62
}

// ParseDuration reads "90s", "1h30m", "2 min", "7d" or a number of seconds.
func ParseDuration(text string) (d time.Duration, ok bool) {
	n, ok := quantity(strings.ToLower(strings.TrimSpace(text)), func(unit string) float64 {
		switch unit {
		case "ms":
			return float64(time.Millisecond)
		case "", "s", "sec", "secs", "second", "seconds":
			return float64(time.Second)
		case "m", "min", "mins", "minute", "minutes":
			return float64(time.Minute)
		case "h", "hr", "hrs", "hour", "hours":
			return float64(time.Hour)
		case "d", "day", "days":
			return float64(24 * time.Hour)
		case "w", "week", "weeks":
			return float64(7 * 24 * time.Hour)
		}
		return 0
	})
	return time.Duration(n), ok
}

func duration(v *value) (time.Duration, error) {
	d, ok := ParseDuration(v.text)
	if !ok {
		return 0, v.wrong(`a length of time such as "30s", "5m" or "1h", or a number of seconds`)
	}
	return d, nil
}

func positiveDuration(v *value) (time.Duration, error) {
	d, err := duration(v)
	if err == nil && d == 0 {
		err = v.wrong(`a length of time above 0, such as "5m"`)
	}
	return d, err
}

// size reads a number of bytes that is 0 or at least floor. The floor catches
// max_size = 10 from someone who meant megabytes.
func size(floor int64, zeroAllowed bool) func(*value) (int64, error) {
	return func(v *value) (int64, error) {
		n, ok := quantity(v.word(), func(unit string) float64 {
			switch unit {
			case "", "b", "bytes":
				return 1
			case "k", "kb", "kib":
				return 1 << 10
			case "m", "mb", "mib":
				return 1 << 20
			case "g", "gb", "gib":
				return 1 << 30
			case "t", "tb", "tib":
				return 1 << 40
			}
			return 0
		})
		if !ok {
			return 0, v.wrong(`a size such as "500KB" or "10MB", or a number of bytes`)
		}
		if n < floor && (n != 0 || !zeroAllowed) {
			return 0, v.wrong("at least " + strconv.FormatInt(floor, 10) + ` bytes (give a unit, as in "10MB")`)
		}
		return n, nil
	}
}

// listOf reads a list, or one value that stands for a list of one.
func listOf[T any](read func(*value) (T, error)) func(*value) ([]T, error) {
	return func(v *value) ([]T, error) {
		items := v.items
		if v.kind != unstable.Array {
			items = []*value{v}
		}
		var list []T
		for _, item := range items {
			item.key = v.key
			element, err := read(item)
			if err != nil {
				return nil, err
			}
			list = append(list, element)
		}
		return list, nil
	}
}

func variable(v *value) (string, error) {
	s, err := name(v)
	s = strings.TrimPrefix(s, "$")
	if err == nil && (s == "" || strings.ContainsAny(s, "=,*? \t")) {
		err = v.wrong(`a list of variable names, such as ["GH_TOKEN", "NPM_TOKEN"]`)
	}
	return s, err
}

func flag(v *value) (string, error) {
	s, err := name(v)
	if err == nil && strings.ContainsAny(s, " \t") {
		err = v.wrong(`a list with one flag in each string, such as ["-f", "--force"]`)
	}
	return s, err
}

func host(v *value) (string, error) {
	pattern, err := name(v)
	if err != nil {
		return "", err
	}
	if _, rest, isURL := strings.Cut(pattern, "://"); isURL {
		bare, _, _ := strings.Cut(rest, "/")
		return "", v.wrong("a host such as " + quoted(bare))
	}
	if _, err := hostpattern.Parse(pattern); err != nil {
		return "", errorAt(v.line, `%s must be a list of hosts such as ["example.com", "*.example.org:443"]: %v`, v.key, err)
	}
	return pattern, nil
}
