//go:build unix

package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"sync"
	"time"

	"gsh/internal/sys/fsys"
	"gsh/internal/wire/codec"
)

// veils are the mounts that the keeper keeps in place for a call. Linux drops a
// mount when a program outside replaces its file, and a file that appears later has none.
type veils struct {
	hidden, protected []string
	standIns          []StandIn
	// dotenvFolders and shown are as in the Profile, and claims is the folder of Home.Claim.
	dotenvFolders, shown []string
	claims               string
}

func (v *veils) fields(c *codec.Codec) {
	c.Lists(&v.hidden, &v.protected, &v.dotenvFolders, &v.shown)
	c.Strings(&v.claims)
	codec.List(c, &v.standIns, func(c *codec.Codec, standIn *StandIn) { c.Strings(&standIn.Path, &standIn.Content) })
}

// veilDelay spares the shortest calls the keeper's work.
const veilDelay = 15 * time.Millisecond

// veilSender tells the keeper of a call's veils once, if the call lasts.
type veilSender struct {
	once sync.Once
	send func()
}

func (s *veilSender) start(keeper *link, v *veils) {
	if v != nil {
		s.send = func() { _ = keeper.send(message{verb: veil, veils: *v}) } // a dead keeper takes its sandbox along
		time.AfterFunc(veilDelay, func() { s.once.Do(s.send) })
	}
}

// finish is called before the link to the keeper is closed.
func (s *veilSender) finish(lingering bool) {
	s.once.Do(func() {
		if lingering && s.send != nil {
			s.send()
		}
	})
}

// Claim says that a command is about to write a .env file itself, which is
// therefore not hidden from the running calls when it appears.
func (h Home) Claim(path string) {
	if h.Dir != "" {
		_ = fsys.ReplaceQuickly(claimOn(h.claims(), path), nil) // the file is hidden otherwise
	}
}

func (h Home) claims() string { return filepath.Join(filepath.Dir(h.Dir), "claims") }

// claimOn takes few names, since claims are never removed.
func claimOn(folder, path string) string {
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(folder, hex.EncodeToString(sum[:2])[:3])
}

func isClaimed(folder, path string) bool {
	const patience = 10 * time.Second
	return time.Since(time.Unix(0, fsys.ChangeTime(claimOn(folder, path)))) < patience
}
