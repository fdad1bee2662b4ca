package interp

// option is one switch of set -o or of shopt.
type option uint8

// The options, in the order in which bash lists them.
const (
	optAllexport option = iota
	optBraceexpand
	optEmacs
	optErrexit
	optErrtrace
	optFunctrace
	optHashall
	optHistexpand
	optHistory
	optIgnoreeof
	optInteractiveComments
	optKeyword
	optMonitor
	optNoclobber
	optNoexec
	optNoglob
	optNolog
	optNotify
	optNounset
	optOnecmd
	optPhysical
	optPipefail
	optPosix
	optPrivileged
	optVerbose
	optVi
	optXtrace
	optAutocd
	optAssocExpandOnce
	optCdableVars
	optCdspell
	optCheckhash
	optCheckjobs
	optCheckwinsize
	optCmdhist
	optCompat31
	optCompat32
	optCompat40
	optCompat41
	optCompat42
	optCompat43
	optCompat44
	optCompleteFullquote
	optDirexpand
	optDirspell
	optDotglob
	optExecfail
	optExpandAliases
	optExtdebug
	optExtglob
	optExtquote
	optFailglob
	optForceFignore
	optGlobasciiranges
	optGlobskipdots
	optGlobstar
	optGnuErrfmt
	optHistappend
	optHistreedit
	optHistverify
	optHostcomplete
	optHuponexit
	optInheritErrexit
	optInteractiveCommentsShopt
	optLastpipe
	optLithist
	optLocalvarInherit
	optLocalvarUnset
	optLoginShell
	optMailwarn
	optNoEmptyCmdCompletion
	optNocaseglob
	optNocasematch
	optNoexpandTranslation
	optNullglob
	optPatsubReplacement
	optProgcomp
	optProgcompAlias
	optPromptvars
	optRestrictedShell
	optShiftVerbose
	optSourcepath
	optVarredirClose
	optXpgEcho
	optionCount
)

var optionTable = [optionCount]struct {
	name    string
	letter  byte
	initial bool
}{
	optAllexport:                {name: "allexport", letter: 'a'},
	optBraceexpand:              {name: "braceexpand", letter: 'B', initial: true},
	optEmacs:                    {name: "emacs"},
	optErrexit:                  {name: "errexit", letter: 'e'},
	optErrtrace:                 {name: "errtrace", letter: 'E'},
	optFunctrace:                {name: "functrace", letter: 'T'},
	optHashall:                  {name: "hashall", letter: 'h', initial: true},
	optHistexpand:               {name: "histexpand", letter: 'H'},
	optHistory:                  {name: "history"},
	optIgnoreeof:                {name: "ignoreeof"},
	optInteractiveComments:      {name: "interactive-comments", initial: true},
	optKeyword:                  {name: "keyword", letter: 'k'},
	optMonitor:                  {name: "monitor", letter: 'm'},
	optNoclobber:                {name: "noclobber", letter: 'C'},
	optNoexec:                   {name: "noexec", letter: 'n'},
	optNoglob:                   {name: "noglob", letter: 'f'},
	optNolog:                    {name: "nolog"},
	optNotify:                   {name: "notify", letter: 'b'},
	optNounset:                  {name: "nounset", letter: 'u'},
	optOnecmd:                   {name: "onecmd", letter: 't'},
	optPhysical:                 {name: "physical", letter: 'P'},
	optPipefail:                 {name: "pipefail"},
	optPosix:                    {name: "posix"},
	optPrivileged:               {name: "privileged", letter: 'p'},
	optVerbose:                  {name: "verbose", letter: 'v'},
	optVi:                       {name: "vi"},
	optXtrace:                   {name: "xtrace", letter: 'x'},
	optAutocd:                   {name: "autocd"},
	optAssocExpandOnce:          {name: "assoc_expand_once"},
	optCdableVars:               {name: "cdable_vars"},
	optCdspell:                  {name: "cdspell"},
	optCheckhash:                {name: "checkhash"},
	optCheckjobs:                {name: "checkjobs"},
	optCheckwinsize:             {name: "checkwinsize", initial: true},
	optCmdhist:                  {name: "cmdhist", initial: true},
	optCompat31:                 {name: "compat31"},
	optCompat32:                 {name: "compat32"},
	optCompat40:                 {name: "compat40"},
	optCompat41:                 {name: "compat41"},
	optCompat42:                 {name: "compat42"},
	optCompat43:                 {name: "compat43"},
	optCompat44:                 {name: "compat44"},
	optCompleteFullquote:        {name: "complete_fullquote", initial: true},
	optDirexpand:                {name: "direxpand"},
	optDirspell:                 {name: "dirspell"},
	optDotglob:                  {name: "dotglob"},
	optExecfail:                 {name: "execfail"},
	optExpandAliases:            {name: "expand_aliases"},
	optExtdebug:                 {name: "extdebug"},
	optExtglob:                  {name: "extglob"},
	optExtquote:                 {name: "extquote", initial: true},
	optFailglob:                 {name: "failglob"},
	optForceFignore:             {name: "force_fignore", initial: true},
	optGlobasciiranges:          {name: "globasciiranges", initial: true},
	optGlobskipdots:             {name: "globskipdots", initial: true},
	optGlobstar:                 {name: "globstar"},
	optGnuErrfmt:                {name: "gnu_errfmt"},
	optHistappend:               {name: "histappend"},
	optHistreedit:               {name: "histreedit"},
	optHistverify:               {name: "histverify"},
	optHostcomplete:             {name: "hostcomplete", initial: true},
	optHuponexit:                {name: "huponexit"},
	optInheritErrexit:           {name: "inherit_errexit"},
	optInteractiveCommentsShopt: {name: "interactive_comments", initial: true},
	optLastpipe:                 {name: "lastpipe"},
	optLithist:                  {name: "lithist"},
	optLocalvarInherit:          {name: "localvar_inherit"},
	optLocalvarUnset:            {name: "localvar_unset"},
	optLoginShell:               {name: "login_shell"},
	optMailwarn:                 {name: "mailwarn"},
	optNoEmptyCmdCompletion:     {name: "no_empty_cmd_completion"},
	optNocaseglob:               {name: "nocaseglob"},
	optNocasematch:              {name: "nocasematch"},
	optNoexpandTranslation:      {name: "noexpand_translation"},
	optNullglob:                 {name: "nullglob"},
	optPatsubReplacement:        {name: "patsub_replacement", initial: true},
	optProgcomp:                 {name: "progcomp", initial: true},
	optProgcompAlias:            {name: "progcomp_alias"},
	optPromptvars:               {name: "promptvars", initial: true},
	optRestrictedShell:          {name: "restricted_shell"},
	optShiftVerbose:             {name: "shift_verbose"},
	optSourcepath:               {name: "sourcepath", initial: true},
	optVarredirClose:            {name: "varredir_close"},
	optXpgEcho:                  {name: "xpg_echo"},
}

// optionFamily tells the options of set -o from those of shopt.
type optionFamily string

const (
	setOptions   optionFamily = "option"
	shoptOptions optionFamily = "shell option"
)

func (f optionFamily) bounds() (first, end option) {
	if f == setOptions {
		return 0, optAutocd
	}
	return optAutocd, optionCount
}

func (f optionFamily) find(name string) (option, bool) {
	for o, end := f.bounds(); o < end; o++ {
		if optionTable[o].name == name {
			return o, true
		}
	}
	return 0, false
}

func optionByLetter(letter byte) (option, bool) {
	for o := range optAutocd {
		if optionTable[o].letter == letter {
			return o, true
		}
	}
	return 0, false
}
