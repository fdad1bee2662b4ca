package site

import (
	"slices"
	"strconv"

	"gsh/internal/sensitive"
)

func (s *Site) commonHosts() []string {
	return s.ProfileInput().Owner().CommonHosts()
}

// CurrentHosts reads the configuration again, and returns the host patterns that
// a call would have if it started now.
func (s Site) CurrentHosts() []string {
	if s.Configure() != nil {
		return nil
	}
	hosts := slices.Concat(s.Config.Network.Allow, s.Config.GrantedHosts())
	for _, port := range s.Config.Network.HostPorts {
		hosts = append(hosts, "localhost:"+strconv.Itoa(int(port)))
	}
	return hosts
}

func (s *Site) sshHost(destination string) string {
	return s.ProfileInput().Owner().SSHHost(destination)
}

// hasLogin reports whether the user has one that commands could use without reading it.
func (s *Site) hasLogin(login sensitive.Login) bool {
	return (login == sensitive.SSH || s.Config.Sandbox.NetworkIsolation) && s.ProfileInput().Owner().Has(login)
}

// HostsUnusedBy returns those of the usual hosts that only other programs talk to.
func (s *Site) HostsUnusedBy(program string) []string {
	own, known := s.ProfileInput().Owner().HostsOf(program)
	if !known {
		return nil
	}
	return slices.DeleteFunc(s.commonHosts(), func(host string) bool { return slices.Contains(own, host) })
}
