package completions

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Script writes the script with which bash, zsh or fish completes root's
// command line. The script asks the program itself, so it outlives upgrades.
func Script(w io.Writer, shell string, root *cobra.Command) error {
	switch shell {
	case "bash":
		if err := root.GenBashCompletionV2(w, true); err != nil {
			return err
		}
		_, err := io.WriteString(w, withoutBashCompletion)
		return err
	case "zsh":
		return root.GenZshCompletion(w)
	case "fish":
		return root.GenFishCompletion(w, true)
	}
	return fmt.Errorf("there is no completion for %q; choose bash, zsh or fish", shell)
}

// withoutBashCompletion replaces cobra's fallback, which itself calls a
// function of the bash-completion package.
const withoutBashCompletion = `
__gsh_init_completion()
{
    COMPREPLY=()
    if declare -F _get_comp_words_by_ref >/dev/null; then
        _get_comp_words_by_ref "$@" cur prev words cword
    else
        words=("${COMP_WORDS[@]}") cword=$COMP_CWORD
        cur=${words[cword]} prev=${words[cword-1]}
    fi
}
`

// subcommandWords returns what may follow args on root's command line.
func subcommandWords(root *cobra.Command, args []string, typed string) []string {
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	if len(args) > 0 && args[0] == "help" {
		args = args[1:]
	}
	command, rest, err := root.Find(args)
	if err != nil {
		return nil
	}
	var words []string
	if strings.HasPrefix(typed, "-") {
		command.InitDefaultHelpFlag()
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				words = append(words, "--"+flag.Name)
			}
		})
		return words
	}
	for _, child := range command.Commands() {
		if !child.Hidden && len(rest) == 0 {
			words = append(words, child.Name())
		}
	}
	for _, valid := range command.ValidArgs {
		word, _, _ := strings.Cut(valid, "\t")
		words = append(words, word)
	}
	return words
}
