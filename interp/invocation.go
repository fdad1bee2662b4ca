package interp

import (
	"fmt"
	"strings"
)

// Invocation is a parsed command line of the shell.
type Invocation struct {
	// Name is argv[0].
	Name string
	// Command is the text given with -c, if HasCommand.
	Command    string
	HasCommand bool
	// Script is the file to run. With neither it nor a command, the shell reads
	// standard input.
	Script string
	// Zero is $0, and Args are $1 and onwards.
	Zero string
	Args []string

	Login, ForceInteractive, NoExec, Version, Help bool

	noRC, noProfile, restricted bool
	rcFile                      string
	settings                    []setting
}

// setting switches one option, or lists them all if list is set.
type setting struct {
	option option
	on     bool
	list   optionFamily
}

// ParseInvocation reads bash's options, in any order or grouping. bash exits
// with status 2 after the errors that it returns.
func ParseInvocation(argv []string) (Invocation, error) {
	in := Invocation{Name: "gsh"}
	if len(argv) > 0 {
		in.Name, argv = argv[0], argv[1:]
	}
	in.Zero, in.Login = in.Name, strings.HasPrefix(in.Name, "-")
	fromStdin := false
	for len(argv) > 0 && argv[0] != "" && (argv[0][0] == '-' || argv[0][0] == '+') {
		word := argv[0]
		argv = argv[1:]
		if word == "-" || word == "--" {
			break
		}
		known, err := in.longOption(word, &argv)
		if !known {
			err = in.letters(word, &argv, &fromStdin)
		}
		if err != nil {
			return in, err
		}
	}
	switch {
	case in.HasCommand && len(argv) == 0:
		return in, fmt.Errorf("-c: option requires an argument")
	case in.HasCommand:
		in.Command, argv = argv[0], argv[1:]
		if len(argv) > 0 {
			in.Zero, argv = argv[0], argv[1:]
		}
	case !fromStdin && len(argv) > 0:
		if argv[0] == "" {
			return in, fmt.Errorf("the script's name is empty")
		}
		in.Script, in.Zero, argv = argv[0], argv[0], argv[1:]
	}
	in.Args = argv
	return in, nil
}

// longOption takes --name, which bash also accepts with one dash.
func (in *Invocation) longOption(word string, rest *[]string) (known bool, err error) {
	switch strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-") {
	case "login":
		in.Login = true
	case "norc":
		in.noRC = true
	case "noprofile":
		in.noProfile = true
	case "posix":
		in.settings = append(in.settings, setting{option: optPosix, on: true})
	case "verbose":
		in.settings = append(in.settings, setting{option: optVerbose, on: true})
	case "noediting":
		in.settings = append(in.settings, setting{option: optEmacs})
	case "version":
		in.Version = true
	case "help":
		in.Help = true
	case "rcfile", "init-file":
		if len(*rest) == 0 {
			return true, fmt.Errorf("%s: option requires an argument", word)
		}
		in.rcFile, *rest = (*rest)[0], (*rest)[1:]
	case "restricted":
		in.restricted = true
	case "debugger", "dump-strings", "dump-po-strings", "pretty-print":
		return true, fmt.Errorf("%s: gsh does not support this option", word)
	default:
		if strings.HasPrefix(word, "--") {
			return true, fmt.Errorf("%s: invalid option", word)
		}
		return false, nil
	}
	return true, nil
}

func (in *Invocation) letters(word string, rest *[]string, fromStdin *bool) error {
	on := word[0] == '-'
	for _, letter := range []byte(word[1:]) {
		var found option
		var ok bool
		switch letter {
		case 'c':
			in.HasCommand = true
		case 'l':
			in.Login = true
		case 'i':
			in.ForceInteractive = on
		case 's':
			*fromStdin = true
		case 'r':
			in.restricted = on
		case 'D':
			return fmt.Errorf("-%c: gsh does not support this option", letter)
		case 'o', 'O':
			family := setOptions
			if letter == 'O' {
				family = shoptOptions
			}
			if len(*rest) == 0 {
				in.settings = append(in.settings, setting{list: family, on: on})
				continue
			}
			if found, ok = family.find((*rest)[0]); !ok {
				return fmt.Errorf("%s: invalid %s name", (*rest)[0], family)
			}
			*rest = (*rest)[1:]
		default:
			if found, ok = optionByLetter(letter); !ok {
				return fmt.Errorf("%c%c: invalid option", word[0], letter)
			}
		}
		if ok {
			in.settings = append(in.settings, setting{option: found, on: on})
			if found == optNoexec {
				in.NoExec = on
			}
		}
	}
	return nil
}
