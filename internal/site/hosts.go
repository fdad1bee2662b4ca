package site

import "gsh/internal/network/nethosts"

func (s *Site) commonHosts() []string {
	return nethosts.Common(s.User.Home, s.Workspace.Root, s.Env)
}
