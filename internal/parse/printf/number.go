package printf

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// characterCode reads 'c, which stands for the code of c.
func characterCode(arg string) (code uint64, ok bool) {
	if arg == "" || arg[0] != '\'' && arg[0] != '"' {
		return 0, false
	}
	if r, size := utf8.DecodeRuneInString(arg[1:]); size > 1 {
		return uint64(r), true
	}
	return uint64((arg + "\x00")[1]), true
}

// magnitude reads the next argument as C's strtol does.
func (f *formatter) magnitude() (value uint64, negative, overflow bool) {
	arg := f.next()
	if code, ok := characterCode(arg); ok || arg == "" {
		return code, false, false
	}
	text := strings.TrimLeft(arg, " \t\n")
	if text, negative = strings.CutPrefix(text, "-"); !negative {
		text = strings.TrimPrefix(text, "+")
	}
	base, digits, kind := 10, "0123456789", ""
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		base, digits, kind, text = 16, "0123456789abcdefABCDEF", "hex ", text[2:]
	} else if len(text) > 1 && text[0] == '0' {
		if base, digits = 8, "01234567"; '0' <= text[1] && text[1] <= '9' {
			kind = "octal "
		}
	}
	rest := strings.TrimLeft(text, digits)
	if rest != "" || text == "" {
		f.warn(arg + ": invalid " + kind + "number")
	}
	value, err := strconv.ParseUint("0"+text[:len(text)-len(rest)], base, 64)
	return value, negative, err != nil
}

func (f *formatter) signed() int64 {
	args := f.args
	value, negative, _ := f.magnitude()
	limit := uint64(math.MaxInt64)
	if negative {
		limit++
	}
	if value > limit {
		f.shell.Warn("warning: " + args[0] + ": Numerical result out of range")
		value = limit
	}
	if negative {
		return -int64(value)
	}
	return int64(value)
}

func (f *formatter) unsigned() uint64 {
	args := f.args
	value, negative, overflow := f.magnitude()
	if overflow {
		f.shell.Warn("warning: " + args[0] + ": Numerical result out of range")
	} else if negative {
		return -value
	}
	return value
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.plus:
		return "+"
	case d.space:
		return " "
	}
	return ""
}

func (f *formatter) integer(d directive, verb byte) {
	var prefix, digits string
	switch verb {
	case 'd', 'i':
		value := f.signed()
		prefix, digits = d.sign(value < 0), strings.TrimPrefix(strconv.FormatInt(value, 10), "-")
	case 'u':
		digits = strconv.FormatUint(f.unsigned(), 10)
	case 'o':
		digits = strconv.FormatUint(f.unsigned(), 8)
	default:
		if digits = strconv.FormatUint(f.unsigned(), 16); verb == 'X' {
			digits = strings.ToUpper(digits)
		}
		if d.alternate && digits != "0" {
			prefix = "0" + string(verb)
		}
	}
	if d.precision >= 0 {
		digits = strings.TrimLeft(digits, "0")
		digits, d.zero = strings.Repeat("0", max(0, d.precision-len(digits)))+digits, false
	}
	if verb == 'o' && d.alternate && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	f.pad(d, prefix, digits)
}

// real reads the next argument with the precision of C's long double, which
// decides how printf %.2f 2.675 rounds. It returns nil for NaN.
func (f *formatter) real() *big.Float {
	arg := f.next()
	value := new(big.Float).SetPrec(64)
	if code, ok := characterCode(arg); ok || arg == "" {
		return value.SetUint64(code)
	}
	text := strings.ToLower(strings.TrimLeft(arg, " \t\n"))
	switch strings.TrimLeft(text, "+-") {
	case "nan":
		return nil
	case "inf", "infinity":
		return value.SetInf(text[0] == '-')
	}
	for end := min(len(text), 512); end > 0; end-- {
		number := text[:end]
		if strings.Contains(number, "x") && !strings.Contains(number, "p") {
			number += "p0"
		}
		rough, err := strconv.ParseFloat(number, 64)
		if err != nil && !math.IsInf(rough, 0) || strings.ContainsAny(number, "_n") {
			continue
		}
		if end < len(text) {
			f.warn(arg + ": invalid number")
		}
		if rough != 0 && !math.IsInf(rough, 0) {
			if _, _, err := value.Parse(number, 0); err == nil {
				return value
			}
		}
		return value.SetFloat64(rough)
	}
	f.warn(arg + ": invalid number")
	return value
}

func (f *formatter) float(d directive, verb byte) {
	value := f.real()
	prefix, body := d.sign(value != nil && value.Signbit()), "nan"
	switch {
	case value == nil:
		d.zero = false
	case value.IsInf():
		body, d.zero = "inf", false
	default:
		body = d.digits(value.Abs(value), verb|0x20)
	}
	if verb < 'a' {
		body = strings.ToUpper(body)
	}
	f.pad(d, prefix, body)
}

func (d directive) digits(value *big.Float, verb byte) string {
	precision := d.precision
	if verb == 'a' {
		return strings.NewReplacer("p+0", "p+", "p-0", "p-").Replace(value.Text('x', precision))
	}
	if precision < 0 {
		precision = 6
	}
	trim := verb == 'g' && !d.alternate
	if verb == 'g' {
		verb, precision = 'e', max(precision, 1)-1
		_, power, _ := strings.Cut(value.Text('e', precision), "e")
		if exponent, _ := strconv.Atoi(power); -4 <= exponent && exponent <= precision {
			verb, precision = 'f', precision-exponent
		}
	}
	mantissa, exponent, scientific := strings.Cut(value.Text(verb, precision), "e")
	if pointed := strings.Contains(mantissa, "."); pointed && trim {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	} else if !pointed && d.alternate {
		mantissa += "."
	}
	if scientific {
		return mantissa + "e" + exponent
	}
	return mantissa
}
