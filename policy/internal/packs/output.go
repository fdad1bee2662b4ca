package packs

import (
	"bytes"
	"os"
	"strconv"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

var outputRules = []*Rule{&largeOutput, &binaryOutput}

var largeOutput = Rule{
	ID: "large-output", Deny: true,
	Reason:  "the file is too large to be of use in a conversation",
	Instead: "read a part with `head -n 100 FILE`, or search it with `grep -n PATTERN FILE`",
	Covers:  "Printing a file over `max_print_size` straight to the caller. Pipes and redirections are never limited.",
	Match:   []string{"cat build/big.txt"},
	NoMatch: []string{"cat build/big.txt | wc -l", "head build/big.txt"},
}

var binaryOutput = Rule{
	ID: "binary-output", Deny: true,
	Reason:  "the file is not text",
	Instead: "identify it with `file FILE`, or look at its bytes with `xxd FILE | head`",
	Covers:  "Printing a binary file straight to the caller.",
	Match:   []string{"cat build/app"},
	NoMatch: []string{"cat build/app > build/copy"},
}

// sniffSize is how much of a file decides whether it is binary, as in git.
const sniffSize = 8000

// JudgeOutput returns the rule that printing a file trips, if any.
func JudgeOutput(c *facts.Command, accesses []files.Access, maxSize int64, refuseBinary bool) []Hit {
	if !c.ToCaller || c.Depth != facts.Typed || c.Host != facts.Local {
		return nil
	}
	for _, access := range accesses {
		if access.Op != files.Print && access.Op != files.Peek {
			continue
		}
		path, name := facts.Abs(c.Dir, access.Path), argv.Join([]string{access.Path})
		info, err := os.Stat(path)
		// The line may still replace the file; the next checkpoint sees the result.
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || c.Earlier.Changed && c.Text != "" {
			continue
		}
		if refuseBinary && isBinary(path) && (info.Size() > sniffSize || !c.Own(c.Entry(access.Path))) {
			return []Hit{{Rule: &binaryOutput, Reason: name + " is a binary file", Instead: "`file " + name + "`, or `xxd " + name + " | head`"}}
		}
		if maxSize > 0 && info.Size() > maxSize && access.Op == files.Print {
			return []Hit{{
				Rule:    &largeOutput,
				Reason:  name + " has " + strconv.FormatInt(info.Size()>>10, 10) + " KB, over the limit of " + strconv.FormatInt(maxSize>>10, 10) + " KB",
				Instead: "`head -c 20000 " + name + "`, or `grep -n PATTERN " + name + "`",
			}}
		}
	}
	return nil
}

func isBinary(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, sniffSize)
	n, _ := file.Read(start)
	return bytes.IndexByte(start[:n], 0) >= 0
}
