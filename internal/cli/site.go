package cli

import (
	"gsh/internal/site"
	"gsh/internal/wire"
)

// locateSite finds the user and the workspace, and works with a broken configuration.
func locateSite() (*site.Site, error) { return site.Here() }

// loadSite also reads the configuration.
func loadSite() (*site.Site, error) {
	here, err := site.Here()
	if err == nil {
		err = here.Configure()
	}
	if err != nil {
		return nil, statusError{err, wire.StatusNoGuards}
	}
	return here, nil
}
