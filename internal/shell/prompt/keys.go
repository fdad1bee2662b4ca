//go:build unix

package prompt

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// Keys that readline has no code for. Its own Meta keys are -1 to -5.
const (
	keyNone rune = -100 - iota
	keyEscape
	keyDelete
	keyPaste
	keyNewline
	keyLastWord
	keyOldest
	keyNewest

	keyLiteral = 'V' & 0x1f
	keyUndo    = '_' & 0x1f
)

const (
	pasteOn  = "\x1b[?2004h"
	pasteOff = "\x1b[?2004l\r"
	pasteEnd = "\x1b[201~"

	// sequenceGap is how long the rest of a key may take to arrive, and pasteGap
	// the rest of a paste.
	sequenceGap = 500 * time.Millisecond
	pasteGap    = 3 * time.Second
)

// next returns the next byte of a key that has begun, or 0.
func (t *tty) next() byte {
	if !t.ready(sequenceGap) {
		return 0
	}
	b, _ := t.readByte() // the next key meets the same error
	return b
}

// keyReader turns the terminal's bytes into keys.
type keyReader struct {
	*tty
	// held are bytes that were read as part of a character and were not.
	held []byte
}

func (k *keyReader) waiting() bool { return len(k.held) > 0 || k.ready(0) }

func (k *keyReader) readRune() (rune, error) {
	if len(k.held) == 0 {
		b, err := k.readByte()
		if err != nil {
			return 0, err
		}
		k.held = append(k.held, b)
	}
	for !utf8.FullRune(k.held) {
		k.held = append(k.held, k.next())
	}
	r, size := decodeRune(string(k.held))
	k.held = k.held[size:]
	return r, nil
}

func (k *keyReader) readKey() (rune, error) {
	r, err := k.readRune()
	if r != readline.CharEsc {
		return r, err
	}
	return k.escaped(), nil
}

// escaped reads what follows an Escape.
func (t *tty) escaped() rune {
	b := t.next()
	// Some terminals send Alt-Left as Escape and then Left.
	alt := false
	for ; b == readline.CharEsc; b = t.next() {
		alt = true
	}
	switch b {
	case 0:
		return keyEscape
	case '[', 'O':
		return t.sequence(alt)
	case ']', 'P':
		t.skipReport()
	case 'b', 'B':
		return readline.MetaBackward
	case 'f', 'F':
		return readline.MetaForward
	case 'd', 'D':
		return readline.MetaDelete
	case readline.CharBackspace, readline.CharCtrlH:
		return readline.MetaBackspace
	case '\r', '\n':
		return keyNewline
	case '.', '_':
		return keyLastWord
	case '<':
		return keyOldest
	case '>':
		return keyNewest
	case readline.CharInterrupt:
		return readline.CharInterrupt
	}
	return keyNone
}

// skipReport drops a terminal's late answer to a program that has ended.
func (t *tty) skipReport() {
	for b := t.next(); b >= ' ' || b == readline.CharEsc; b = t.next() {
		if b == readline.CharEsc {
			t.next()
			return
		}
	}
}

func (t *tty) sequence(modified bool) rune {
	var parameters []byte
	final := t.next()
	for ; final >= ' ' && final < '@'; final = t.next() {
		parameters = append(parameters, final)
	}
	number, modifier, _ := strings.Cut(string(parameters), ";")
	modified = modified || modifier != "" && modifier != "1" && modifier != "2"
	if final != '~' {
		number = string(final)
	}
	either := func(plain, byWord rune) rune {
		if modified {
			return byWord
		}
		return plain
	}
	switch number {
	case "A":
		return readline.CharPrev
	case "B":
		return readline.CharNext
	case "C":
		return either(readline.CharForward, readline.MetaForward)
	case "D":
		return either(readline.CharBackward, readline.MetaBackward)
	case "c": // rxvt, unless it is the terminal naming itself
		if len(parameters) == 0 {
			return readline.MetaForward
		}
	case "d":
		return readline.MetaBackward
	case "H", "1", "7":
		return readline.CharLineStart
	case "F", "4", "8":
		return readline.CharLineEnd
	case "3":
		return either(keyDelete, readline.MetaDelete)
	case "200":
		return keyPaste
	case "[": // a function key on the Linux console
		t.next()
	}
	return keyNone
}

// readPaste returns the text up to the end of a bracketed paste.
func (t *tty) readPaste() string {
	var pasted strings.Builder
	for !strings.HasSuffix(pasted.String(), pasteEnd) && t.ready(pasteGap) {
		b, err := t.readByte()
		if err != nil {
			break
		}
		pasted.WriteByte(b)
	}
	text := strings.TrimSuffix(pasted.String(), pasteEnd)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(text)
}
