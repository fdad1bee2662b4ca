//go:build unix

package interp

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// resource is a limit as ulimit names it. Its values count units of scale.
type resource struct {
	letter      byte
	number      int
	scale       uint64
	title, unit string
}

// pipeSize stands for the size of a pipe's buffer, which is no real limit.
const pipeSize = -1

func (sh *shell) resources() []resource {
	block := uint64(1024)
	if sh.options[optPosix] {
		block = 512
	}
	all := append(systemResources(),
		resource{'c', unix.RLIMIT_CORE, block, "core file size", "blocks"},
		resource{'d', unix.RLIMIT_DATA, 1024, "data seg size", "kbytes"},
		resource{'f', unix.RLIMIT_FSIZE, block, "file size", "blocks"},
		resource{'l', unix.RLIMIT_MEMLOCK, 1024, "max locked memory", "kbytes"},
		resource{'m', unix.RLIMIT_RSS, 1024, "max memory size", "kbytes"},
		resource{'n', unix.RLIMIT_NOFILE, 1, "open files", ""},
		resource{'p', pipeSize, 512, "pipe size", "512 bytes"},
		resource{'s', unix.RLIMIT_STACK, 1024, "stack size", "kbytes"},
		resource{'t', unix.RLIMIT_CPU, 1, "cpu time", "seconds"},
		resource{'u', unix.RLIMIT_NPROC, 1, "max user processes", ""},
		resource{'v', unix.RLIMIT_AS, 1024, "virtual memory", "kbytes"},
	)
	slices.SortFunc(all, func(a, b resource) int { return cmp.Compare(a.letter, b.letter) })
	return all
}

// limit returns what a program would get. The shell keeps its own limits,
// because Go's runtime cannot live within a small one.
func (sh *shell) limit(number int) unix.Rlimit {
	limit, changed := sh.limits.m[number]
	switch {
	case changed:
		return limit
	case number == pipeSize:
		return unix.Rlimit{Cur: 4096, Max: 4096}
	case number == unix.RLIMIT_NOFILE:
		// Go raises this limit at start-up, and puts it back only before an exec.
		_ = syscall.Exec("", nil, nil)
	}
	_ = unix.Getrlimit(number, &limit) // every number here is valid
	return limit
}

func builtinUlimit(sh *shell, _ flagSet, args []string) int {
	resources := sh.resources()
	known := "SHa"
	for _, r := range resources {
		known += string(r.letter)
	}
	type request struct {
		resource
		value string
	}
	var requests []request
	var all flagSet
	for len(args) > 0 {
		f, rest, ok := sh.flags(args, known)
		if !ok {
			return 2
		}
		for _, given := range f {
			if at := slices.IndexFunc(resources, func(r resource) bool { return r.letter == given.letter }); at >= 0 {
				requests = append(requests, request{resource: resources[at]})
			}
		}
		if all, args = append(all, f...), rest; len(args) > 0 {
			if len(requests) == 0 {
				requests = []request{{resource: resources[slices.IndexFunc(resources, func(r resource) bool { return r.letter == 'f' })]}}
			}
			last := &requests[len(requests)-1]
			last.value, args = cmp.Or(last.value, args[0]), args[1:]
		}
	}
	if all.has('a') || len(requests) == 0 {
		requests = nil
		for _, r := range resources {
			if all.has('a') || r.letter == 'f' {
				requests = append(requests, request{resource: r})
			}
		}
	}
	for _, r := range requests {
		if r.value == "" {
			sh.showLimit(r.resource, all.has('H') && !all.has('S'), len(requests) > 1)
		} else if sh.setLimit(r.resource, r.value, all.has('S') || !all.has('H'), all.has('H') || !all.has('S')) != 0 {
			return 1
		}
	}
	return 0
}

func (sh *shell) showLimit(r resource, hard, titled bool) {
	limit := sh.limit(r.number)
	if hard {
		limit.Cur = limit.Max
	}
	text := strconv.FormatUint(limit.Cur/r.scale, 10)
	if limit.Cur == unix.RLIM_INFINITY {
		text = "unlimited"
	}
	if titled {
		text = fmt.Sprintf("%-20s %20s%s", r.title, fmt.Sprintf("(%s-%c) ", strings.TrimPrefix(r.unit+", ", ", "), r.letter), text)
	}
	sh.print(text + "\n")
}

func (sh *shell) setLimit(r resource, text string, soft, hard bool) int {
	old := sh.limit(r.number)
	value, err := strconv.ParseUint(text, 10, 64)
	switch {
	case text == "unlimited":
		value = unix.RLIM_INFINITY
	case text == "hard":
		value = old.Max
	case text == "soft":
		value = old.Cur
	case err != nil:
		return sh.fail("%s: invalid number", text)
	case value > unix.RLIM_INFINITY/r.scale:
		return sh.fail("%s: limit out of range", text)
	default:
		value *= r.scale
	}
	limit := old
	if soft {
		limit.Cur = value
	}
	if hard {
		limit.Max = value
	}
	switch {
	case limit.Cur > limit.Max, r.number == pipeSize:
		return sh.fail("%s: cannot modify limit: Invalid argument", r.title)
	case limit.Max > old.Max:
		return sh.fail("%s: cannot modify limit: Operation not permitted", r.title)
	case limit != old:
		sh.limits.set(r.number, limit)
	}
	return 0
}

func (sh *shell) currentUmask() int {
	if sh.umask >= 0 {
		return sh.umask
	}
	// It can be read only by setting it, so no program may start meanwhile.
	syscall.ForkLock.Lock()
	defer syscall.ForkLock.Unlock()
	mask := unix.Umask(0o022)
	unix.Umask(mask)
	return mask
}

func builtinUmask(sh *shell, f flagSet, args []string) int {
	mask := sh.currentUmask()
	if len(args) > 0 {
		var err error
		if mask, err = parseUmask(args[0], mask); err != nil {
			return sh.fail("%v", err)
		}
		if sh.root {
			unix.Umask(mask)
		} else {
			sh.umask = mask
		}
		if !f.has('S') {
			return 0
		}
	}
	text := fmt.Sprintf("%04o", mask)
	if f.has('S') {
		allowed := strings.ReplaceAll(fs.FileMode(^mask&0o777).String(), "-", " ")
		text = strings.ReplaceAll("u="+allowed[1:4]+",g="+allowed[4:7]+",o="+allowed[7:], " ", "")
	}
	switch {
	case !f.has('p') || len(args) > 0:
	case f.has('S'):
		text = "umask -S " + text
	default:
		text = "umask " + text
	}
	return sh.print(text + "\n")
}

func parseUmask(text string, mask int) (int, error) {
	if text != "" && '0' <= text[0] && text[0] <= '9' {
		value, err := strconv.ParseUint(text, 8, 12)
		if err != nil {
			return 0, fmt.Errorf("%s: octal number out of range", text)
		}
		return int(value) & 0o777, nil
	}
	allowed := ^mask & 0o777
	for clause := range strings.SplitSeq(text, ",") {
		action := strings.TrimLeft(clause, "ugoa")
		if action == "" || !strings.Contains("+-=", action[:1]) {
			return 0, fmt.Errorf("`%s': invalid symbolic mode operator", action[:min(1, len(action))])
		}
		who, permissions := 0, 0
		for _, letter := range cmp.Or(clause[:len(clause)-len(action)], "a") {
			who |= [...]int{0o700, 0o070, 0o007, 0o777}[strings.IndexRune("ugoa", letter)]
		}
		for _, letter := range action[1:] {
			at := strings.IndexRune("xwr", letter)
			if at < 0 {
				return 0, fmt.Errorf("`%c': invalid symbolic mode character", letter)
			}
			permissions |= 0o111 << at & who
		}
		switch action[0] {
		case '+':
			allowed |= permissions
		case '-':
			allowed &^= permissions
		default:
			allowed = allowed&^who | permissions
		}
	}
	return ^allowed & 0o777, nil
}
