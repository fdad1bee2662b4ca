package pattern

import (
	"math/bits"
	"slices"
	"strings"
)

// Match reports whether the pattern matches all of text.
func (p *Pattern) Match(text string) bool { return p.Prefix(text, true) == len(text) }

// Prefix returns the length of the shortest or longest start of text that
// matches, or -1.
func (p *Pattern) Prefix(text string, longest bool) int { return p.affix(text, longest, false) }

// Suffix is Prefix for the end of text.
func (p *Pattern) Suffix(text string, longest bool) int { return p.affix(text, longest, true) }

// Find returns the bounds of the leftmost longest match, or -1 twice.
func (p *Pattern) Find(text string) (start, end int) {
	if p.isLiteral {
		if start = strings.Index(text, p.literal); start < 0 {
			return -1, -1
		}
		return start, start + len(p.literal)
	}
	for {
		if length := p.Prefix(text[start:], true); length >= 0 {
			return start, start + length
		}
		if start == len(text) || p.elements[0].kind == star {
			return -1, -1
		}
		_, size := p.first(text[start:])
		start += size
	}
}

func (p *Pattern) affix(text string, longest, backward bool) int {
	switch {
	case p.isLiteral:
		if backward && strings.HasSuffix(text, p.literal) || !backward && strings.HasPrefix(text, p.literal) {
			return len(p.literal)
		}
		return -1
	case !p.hasGroups && len(p.elements) < 64:
		return p.run(text, longest, backward)
	}
	lengths := walker{Pattern: p, text: text, backward: backward}.sequence(p.elements, []int{0})
	switch {
	case len(lengths) == 0:
		return -1
	case longest:
		return lengths[len(lengths)-1]
	}
	return lengths[0]
}

// run follows every way of matching at once, so its time is linear in the text.
// Bit i of states is set when i elements have matched.
func (p *Pattern) run(text string, longest, backward bool) int {
	count := len(p.elements)
	at := func(i int) *element {
		if backward {
			i = count - 1 - i
		}
		return &p.elements[i]
	}
	var stars uint64
	for i := range count {
		if at(i).kind == star {
			stars |= 1 << i
		}
	}
	found, done := -1, uint64(1)<<count
	for states, length := uint64(1), 0; states != 0; {
		if states |= (states & stars) << 1; states&done != 0 {
			if found = length; !longest {
				break
			}
			if stars&(done>>1) != 0 {
				return len(text)
			}
		}
		if length == len(text) {
			break
		}
		r, size := walker{Pattern: p, text: text, backward: backward}.next(length)
		next := states & stars
		for waiting := states &^ (stars | done); waiting != 0; waiting &= waiting - 1 {
			if i := bits.TrailingZeros64(waiting); p.accepts(at(i), r) {
				next |= 2 << i
			}
		}
		states, length = next, length+size
	}
	return found
}

// walker matches any pattern, by mapping the sorted lengths of text that may
// have matched before an element to those after it.
type walker struct {
	*Pattern
	text     string
	backward bool
	// dotted is set when the text starts with a dot that no wildcard may match.
	dotted bool
}

// matchDotted is Match for a name whose leading dot the pattern has to spell out.
func (p *Pattern) matchDotted(name string) bool {
	if p.isLiteral {
		return p.literal == name
	}
	return slices.Contains(walker{Pattern: p, text: name, dotted: true}.sequence(p.elements, []int{0}), len(name))
}

func (w walker) next(length int) (rune, int) {
	if w.backward {
		return w.last(w.text[:len(w.text)-length])
	}
	return w.first(w.text[length:])
}

func (w walker) sequence(elements []element, lengths []int) []int {
	for i := 0; i < len(elements) && len(lengths) > 0; i++ {
		e := &elements[i]
		if w.backward {
			e = &elements[len(elements)-1-i]
		}
		lengths = w.step(e, lengths)
	}
	return lengths
}

func (w walker) step(e *element, before []int) (after []int) {
	if wild := e.kind != character && (e.kind != group || e.char == '!'); w.dotted && wild && before[0] == 0 {
		if before = before[1:]; len(before) == 0 {
			return nil
		}
	}
	switch {
	case e.kind == star:
		return w.from(before[0])
	case e.kind != group:
		for _, length := range before {
			if length < len(w.text) {
				if r, size := w.next(length); w.accepts(e, r) {
					after = append(after, length+size)
				}
			}
		}
		return after
	case e.char == '!':
		for _, start := range before {
			matched := w.either(e, []int{start})
			after = union(after, slices.DeleteFunc(w.from(start), func(length int) bool {
				_, found := slices.BinarySearch(matched, length)
				return found
			}))
		}
		return after
	}
	after = w.either(e, before)
	if e.char == '*' || e.char == '+' {
		after = w.repeat(e, after)
	}
	if e.char == '*' || e.char == '?' {
		after = union(after, before)
	}
	return after
}

func (w walker) repeat(e *element, fresh []int) (all []int) {
	seen := map[int]bool{}
	for len(fresh) > 0 {
		for _, length := range fresh {
			seen[length], all = true, append(all, length)
		}
		fresh = slices.DeleteFunc(w.either(e, fresh), func(length int) bool { return seen[length] })
	}
	slices.Sort(all)
	return all
}

func (w walker) either(e *element, before []int) (after []int) {
	for _, alternative := range e.alternatives {
		after = union(after, w.sequence(alternative, before))
	}
	return after
}

// from returns every length from start on.
func (w walker) from(start int) []int {
	lengths := []int{start}
	for start < len(w.text) {
		_, size := w.next(start)
		start += size
		lengths = append(lengths, start)
	}
	return lengths
}

func union(own, other []int) []int {
	own = append(own, other...)
	slices.Sort(own)
	return slices.Compact(own)
}
