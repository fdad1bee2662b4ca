package parse

import (
	"errors"
	"strconv"
	"strings"
)

// Limits on brace expansion: in words, and in bytes.
const (
	MaxBraceWords = 1 << 24
	maxBraceBytes = 1 << 27
)

var errTooManyWords = errors.New("brace expansion: more than 16777216 words or 128 MB")

// ExpandBraces returns the texts of the words that text stands for, unless they
// are more than limit.
func ExpandBraces(text string, limit int) ([]string, error) { return braces{limit}.expand(text, 0) }

type braces struct{ maxWords int }

func (b braces) expand(text string, depth int) ([]string, error) {
	if depth > MaxNesting {
		return nil, errors.New("brace expansion: nested too deeply")
	}
	words, done := []string{""}, 0
	for i := 0; i >= 0 && i < len(text); i = Skip(text, i, false) {
		if text[i] != '{' {
			continue
		}
		choices, end, err := b.choices(text, i, depth)
		if err == nil && choices != nil {
			words, err = b.product(words, text[done:i], choices)
			i, done = end, end+1
		}
		if err != nil {
			return nil, err
		}
	}
	return b.product(words, text[done:], []string{""})
}

func (b braces) product(starts []string, middle string, ends []string) ([]string, error) {
	switch {
	case middle == "" && len(starts) == 1 && starts[0] == "":
		return ends, nil
	case middle == "" && len(ends) == 1 && ends[0] == "":
		return starts, nil
	}
	count := len(starts) * len(ends)
	if count > b.maxWords || count*len(middle)+size(starts)*len(ends)+size(ends)*len(starts) > maxBraceBytes {
		return nil, errTooManyWords
	}
	words := make([]string, 0, count)
	for _, start := range starts {
		for _, end := range ends {
			words = append(words, start+middle+end)
		}
	}
	return words, nil
}

func size(words []string) (total int) {
	for _, word := range words {
		total += len(word)
	}
	return total
}

// choices expands the braces that open at text[open] and close at
// text[end]. It returns no choices if they are ordinary characters.
func (b braces) choices(text string, open, depth int) (choices []string, end int, err error) {
	bounds, level := []int{open}, 0
	for end = open + 1; end >= 0 && end < len(text) && (text[end] != '}' || level > 0); end = Skip(text, end, false) {
		switch text[end] {
		case '{':
			if level++; level > MaxNesting {
				return nil, 0, errors.New("brace expansion: nested too deeply")
			}
		case '}':
			level--
		case ',':
			if level == 0 {
				bounds = append(bounds, end)
			}
		}
	}
	if end < 0 || end >= len(text) {
		return nil, 0, nil
	}
	if len(bounds) == 1 {
		choices, err = b.sequence(text[open+1 : end])
		return choices, end, err
	}
	bounds = append(bounds, end)
	for i, start := range bounds[:len(bounds)-1] {
		words, err := b.expand(text[start+1:bounds[i+1]], depth+1)
		if err != nil {
			return nil, 0, err
		}
		if choices = append(choices, words...); len(choices) > b.maxWords {
			return nil, 0, errTooManyWords
		}
	}
	return choices, end, nil
}

// sequence expands first..last[..step].
func (b braces) sequence(text string) ([]string, error) {
	fields := strings.SplitN(text, "..", 4)
	if len(fields) != 2 && len(fields) != 3 {
		return nil, nil
	}
	step := int64(1)
	if len(fields) == 3 {
		given, err := strconv.ParseInt(fields[2], 10, 64)
		if err != nil {
			return nil, nil
		}
		step = max(given, -given, 1)
	}
	first, firstErr := strconv.ParseInt(fields[0], 10, 64)
	last, lastErr := strconv.ParseInt(fields[1], 10, 64)
	letters := isLetter(fields[0]) && isLetter(fields[1])
	if letters {
		first, last = int64(fields[0][0]), int64(fields[1][0])
	} else if firstErr != nil || lastErr != nil {
		return nil, nil
	}
	steps := uint64(max(first, last)-min(first, last)) / uint64(step)
	if steps >= uint64(b.maxWords) {
		return nil, errTooManyWords
	}
	if last < first {
		step = -step
	}
	width := 0
	if isPadded(fields[0]) || isPadded(fields[1]) {
		width = max(len(fields[0]), len(fields[1]))
	}
	if uint64(width)*steps > maxBraceBytes {
		return nil, errTooManyWords
	}
	words := make([]string, steps+1)
	for i := range words {
		n := first + int64(i)*step
		switch {
		case letters && n == '\\':
			words[i] = "''"
		case letters && n == '`':
			words[i] = "\\`"
		case letters:
			words[i] = string(rune(n))
		default:
			words[i] = pad(strconv.FormatInt(n, 10), width)
		}
	}
	return words, nil
}

func isLetter(text string) bool { return len(text) == 1 && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z' }

func isPadded(number string) bool {
	number = strings.TrimPrefix(number, "-")
	return len(number) > 1 && number[0] == '0'
}

func pad(number string, width int) string {
	if len(number) >= width {
		return number
	}
	digits := strings.TrimPrefix(number, "-")
	return number[:len(number)-len(digits)] + strings.Repeat("0", width-len(number)) + digits
}
