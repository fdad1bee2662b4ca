package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/cli/selftest"
	"gsh/internal/profile"
	"gsh/internal/site"
	"gsh/internal/wire"
	"gsh/sandbox"
)

// sandboxReport is what `gsh sandbox --json` prints.
type sandboxReport struct {
	Version int  `json:"version"`
	Enabled bool `json:"enabled"`
	// Backend is empty, and Error set, when no sandbox could be started.
	Backend        string `json:"backend"`
	Error          string `json:"error,omitempty"`
	Workspace      string `json:"workspace"`
	Mode           string `json:"mode"`
	FilesystemMode string `json:"filesystem_mode"`

	Writable []string `json:"writable"`
	// Protected paths are the backend's to enforce, and Guarded ones the gate's.
	Protected       []string `json:"protected"`
	Guarded         []string `json:"guarded"`
	Hidden          []string `json:"hidden"`
	StandIns        []string `json:"stand_ins"`
	HiddenVariables []string `json:"hidden_variables"`
	LayeredCaches   []string `json:"layered_caches"`

	Network struct {
		Isolated  bool     `json:"isolated"`
		Allow     []string `json:"allow"`
		HostPorts []uint16 `json:"host_ports"`
		Publish   []uint16 `json:"publish"`
	} `json:"network"`
	MaxProcesses int   `json:"max_processes"`
	MaxMemory    int64 `json:"max_memory"`
	Gate         struct {
		Works  bool   `json:"works"`
		Reason string `json:"reason,omitempty"`
	} `json:"gate"`
	NotEnforced []string `json:"not_enforced"`
	SelfTest    struct {
		OK     bool             `json:"ok"`
		Checks []selftest.Check `json:"checks"`
	} `json:"self_test"`
}

func newSandboxCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "sandbox [--json]",
		Short: "Show this workspace's sandbox, and test it",
		Long: `Show what commands here may change, read and reach, and what is not enforced.
Then launch a process in the sandbox and check that.

The exit status is 1 when a check fails, and 125 when no sandbox starts.`,
		Args: cobra.NoArgs,
		RunE: withSite(loadSite, func(command *cobra.Command, here *site.Site, _ []string) error {
			report, err := reportOnSandbox(here)
			if asJSON {
				encoder := json.NewEncoder(command.OutOrStdout())
				encoder.SetIndent("", "  ")
				if err := encoder.Encode(report); err != nil {
					return err
				}
			} else if err == nil {
				report.print(command.OutOrStdout(), here)
			}
			if err != nil {
				return statusError{err, wire.StatusNoGuards}
			}
			return failUnless(report.SelfTest.OK)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return command
}

func reportOnSandbox(here *site.Site) (*sandboxReport, error) {
	box := here.Config.Sandbox
	r := &sandboxReport{
		Version: 1, Enabled: box.Enabled, Workspace: here.Workspace.Root, Mode: string(here.Config.Policy.Mode),
		FilesystemMode: string(box.FilesystemMode), MaxProcesses: box.MaxProcesses, MaxMemory: box.MaxMemory,
	}
	in := here.ProfileInput()
	p, env, err := profile.Build(in)
	var result selftest.Result
	if err == nil {
		result, err = selftest.Run(in)
	}
	if err != nil {
		r.Error = err.Error()
	}
	if p.Backend == sandbox.Off {
		p.Writable = []string{"/"}
	}
	r.Backend, r.NotEnforced, r.LayeredCaches = result.Backend, list(result.Gaps), list(result.LayeredCaches)
	r.Writable, r.Protected, r.Guarded, r.Hidden = list(p.Writable), list(p.Protected), list(p.Guarded), list(p.Hidden)
	r.StandIns, r.HiddenVariables = []string{}, []string{}
	for _, standIn := range p.StandIns {
		r.StandIns = append(r.StandIns, standIn.Path)
	}
	for _, entry := range slices.Sorted(slices.Values(here.Env)) {
		name, _, _ := strings.Cut(entry, "=")
		if _, kept := env.Lookup(name); !kept {
			r.HiddenVariables = append(r.HiddenVariables, name)
		}
	}
	r.Network.Isolated, r.Network.Allow = !p.Network.Open, list(slices.Concat(p.Network.Allow, p.Network.Granted))
	r.Network.HostPorts, r.Network.Publish = list(p.Network.LoopbackPorts()), list(p.Network.Publish)
	r.Gate.Works, r.Gate.Reason = err == nil && result.NoGate == "", result.NoGate
	r.SelfTest.OK, r.SelfTest.Checks = err == nil && result.OK(), list(result.Checks)
	return r, err
}
