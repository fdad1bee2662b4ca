//go:build unix

package sandbox

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
	"gsh/internal/wire/codec"
)

// A keeper has two files in Home.Dir: its socket, and a token that callers must
// quote, because not every backend can keep commands from connecting.
const (
	socketSuffix = ".sock"
	tokenSuffix  = ".token"
)

// keeperPatience is how long a keeper may take to answer before it is replaced.
const keeperPatience = 10 * time.Second

// keeperSettings is what all the calls of one keeper have in common.
type keeperSettings struct {
	backend   Backend
	sharePids bool
	devices   []string
	// openNetwork and hostEnv are the parts of a Network that calls cannot differ in.
	openNetwork bool
	hostEnv     []string
	workspace   string
	// caches are the host's folders that get a layer in cacheLayers.
	caches      []string
	cacheLayers string
	// address is the path of the keeper's files, less the suffix; empty when it has none.
	address, token string
}

func settingsOf(p *Profile) keeperSettings {
	s := keeperSettings{
		backend: p.Backend, sharePids: p.SharePids, devices: p.Devices, workspace: p.Home.Workspace, cacheLayers: p.CacheLayers,
		openNetwork: p.Network.Open, hostEnv: p.Network.HostEnv,
	}
	for _, cache := range p.Caches {
		s.caches = append(s.caches, cache.Path)
	}
	return s
}

func (s *keeperSettings) Fields(c *codec.Codec) {
	codec.String(c, &s.backend)
	c.Bools(&s.sharePids, &s.openNetwork)
	c.Strings(&s.workspace, &s.cacheLayers, &s.address, &s.token)
	c.Lists(&s.devices, &s.caches, &s.hostEnv)
}

// addressOf names the keeper that a profile may share: one with the same
// settings, run by the same binary, in the same surroundings.
func addressOf(p *Profile, identity string) string {
	if p.Home.Dir == "" {
		return ""
	}
	settings := settingsOf(p)
	sum := sha256.Sum256([]byte(strings.Join([]string{string(codec.Append(nil, &settings)), p.Home.Settings, identity}, "\x00\x00")))
	return filepath.Join(p.Home.Dir, hex.EncodeToString(sum[:8]))
}

// contact is a connection to a keeper, and the token that it expects.
type contact struct {
	*link
	token string
}

// ask sends a request and waits for the answer.
func (c contact) ask(request message) (message, error) { return c.askWithin(request, keeperPatience) }

// askWithin fails with EAGAIN when the time is up.
func (c contact) askWithin(request message, patience time.Duration) (message, error) {
	request.token = c.token
	// A keeper that refuses has hung up, and its reason is still there to read.
	_ = c.send(request)
	timeout := unix.NsecToTimeval(int64(patience))
	_ = unix.SetsockoptTimeval(c.FD(), unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout)
	return c.receive()
}

// joinKeeper adds a call to the profile's keeper, which it starts if need be.
func joinKeeper(p *Profile, self, address string, patience time.Duration) (*link, message, error) {
	if patience <= 0 || patience > keeperPatience {
		patience = keeperPatience
	}
	var err error
	// Another try is needed when the keeper was just leaving, or was killed.
	for range 5 {
		var keeper contact
		if keeper, err = reach(p, self, address); err != nil {
			break
		}
		var answer message
		answer, err = keeper.askWithin(message{verb: join, caller: strconv.Itoa(os.Getpid()), apart: p.Apart || len(p.Layers) > 0, network: p.Network}, patience)
		if err == nil && answer.verb == joined {
			return keeper.link, answer, nil
		}
		keeper.Close()
		if err == nil {
			return nil, answer, errors.New(answer.why)
		}
		if errors.Is(err, unix.EAGAIN) && address != "" {
			os.Remove(address + socketSuffix)
			patience = keeperPatience // for its successor, which has yet to start
		}
	}
	return nil, message{}, fmt.Errorf("cannot start the sandbox's keeper: %w", err)
}

func reach(p *Profile, self, address string) (contact, error) {
	settings := settingsOf(p)
	if address == "" {
		return startKeeper(self, settings, noFD)
	}
	if keeper, err := dial(address); err == nil {
		return keeper, nil
	}
	// Where nothing can be stored, the call gets a sandbox to itself.
	if os.MkdirAll(p.Home.Dir, 0o700) != nil {
		return startKeeper(self, settings, noFD)
	}
	defer lockHome(p.Home.Dir)()
	if keeper, err := dial(address); err == nil {
		return keeper, nil
	}
	token := rand.Text()
	listener, err := listen(address, token)
	if err != nil {
		return startKeeper(self, settings, noFD)
	}
	defer unix.Close(listener)
	settings.address, settings.token = address, token
	return startKeeper(self, settings, listener)
}

// lockHome serialises the coming and going of keepers. It locks the folder
// itself, so that a leaving keeper creates nothing in one that is being removed.
func lockHome(dir string) (unlock func()) {
	lock, _ := fsys.LockFolder(dir, true) // at worst two keepers start
	return lock.Release
}

func dial(address string) (contact, error) {
	fd, err := openSocket(address, unix.Connect)
	if err != nil {
		return contact{}, err
	}
	token, _ := fsys.Read(address+tokenSuffix, fsys.SmallFile)
	return contact{&link{wire.NewConn(fd)}, string(token)}, nil
}

func listen(address, token string) (int, error) {
	removeAddress(address)
	if err := os.WriteFile(address+tokenSuffix, []byte(token), 0o600); err != nil {
		return noFD, err
	}
	return openSocket(address, func(fd int, name unix.Sockaddr) error {
		if err := unix.Bind(fd, name); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
}

func removeAddress(address string) {
	_ = unix.Unlink(address + socketSuffix)
	_ = unix.Unlink(address + tokenSuffix)
}

func openSocket(address string, attach func(int, unix.Sockaddr) error) (int, error) {
	const longestSocketPath = 103
	path := address + socketSuffix
	if len(path) > longestSocketPath {
		dir, done, err := shortName(filepath.Dir(path))
		if err != nil {
			return noFD, err
		}
		defer done()
		path = dir + "/" + filepath.Base(path)
	}
	fd, err := newSocket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return noFD, err
	}
	if err := attach(fd, &unix.SockaddrUnix{Name: path}); err != nil {
		unix.Close(fd)
		return noFD, err
	}
	return fd, nil
}

// startKeeper starts a keeper that holds none of the caller's descriptors.
func startKeeper(self string, settings keeperSettings, listener int) (contact, error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return contact{}, &os.PathError{Op: "open", Path: os.DevNull, Err: err}
	}
	defer unix.Close(null)
	near, far, err := wire.Pair()
	if err != nil {
		return contact{}, err
	}
	defer unix.Close(far)
	keeper := contact{&link{near}, settings.token}
	fds := []int{null, null, null, founderFD: far, listenerFD: listener}
	if err = startDetached(self, []string{keeperName}, []string{"GOMAXPROCS=1"}, fds); err == nil {
		err = keeper.send(message{verb: configure, settings: settings})
	}
	if err != nil {
		keeper.Close()
		return contact{}, err
	}
	return keeper, nil
}
