package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// A trust record is this line and then the digest of the file's path and content.
const trustHeader = "gsh trust 1\n"

// The text last trusted is kept beside the record, after this line, only to show what has changed.
const trustedTextHeader = "gsh trusted text 1\n"

func (r Review) textFile() string { return r.recordFile + "-text" }

// LastTrusted returns the file's text as it was last trusted, if that is known.
func (r Review) LastTrusted() (text string, known bool) {
	stored, _ := os.ReadFile(r.textFile()) // without it the whole file is shown
	return strings.CutPrefix(string(stored), trustedTextHeader)
}

func (l *loader) trustFile() string { return filepath.Join(l.user.StateOf(l.workspace), "trust") }

func (l *loader) trustRecord(content []byte) string {
	sum := sha256.Sum256(append([]byte(l.projectFile()+"\x00"), content...))
	return trustHeader + hex.EncodeToString(sum[:]) + "\n"
}

func (l *loader) trusts(content []byte) (bool, error) {
	// A record that cannot be read leaves the file untrusted, which is safe and draws a warning.
	stored, _ := fsys.ReadEdited(l.trustFile())
	record := string(stored)
	if strings.HasPrefix(record, "gsh trust ") && !strings.HasPrefix(record, trustHeader) {
		return false, &Error{Source: l.trustFile(), Message: "a newer gsh wrote this record; upgrade gsh, or run `gsh trust` again"}
	}
	return record == l.trustRecord(content), nil
}

// Review is a workspace's file as it was when it was read, ready to be trusted.
type Review struct {
	Path string
	// Text is the file's content, with \n line ends.
	Text string
	// Trusted is set when this very content is already trusted.
	Trusted bool
	// Loosens lists the settings that take effect only with trust, and those
	// that the administrator's locks keep from taking effect at all.
	Loosens []Ignored
	// Audit is how the log is kept without the file's say.
	Audit Audit

	record, recordFile string
}

// ReviewProject reads and validates the workspace's file.
func ReviewProject(user workspace.User, ws workspace.Workspace, env environ.List) (Review, error) {
	return newLoader(user, ws, env).review()
}

func (l *loader) review() (Review, error) {
	if err := l.loadOwnFiles(); err != nil {
		return Review{}, err
	}
	path := l.projectFile()
	content, found, err := readFile(path)
	if err == nil && !found {
		err = &Error{Source: path, Message: "no such file, so there is nothing to trust"}
	}
	if err == nil {
		err = l.apply(path, UntrustedProject, content)
	}
	if err != nil {
		return Review{}, err
	}
	// A newer record is no obstacle here: trusting replaces it.
	trusted, _ := l.trusts(content)
	return Review{
		Path: path, Text: string(fsys.NormalizeText(content)), Trusted: trusted,
		Loosens: l.config.Layers[len(l.config.Layers)-1].Ignored, Audit: l.config.Audit,
		record: l.trustRecord(content), recordFile: l.trustFile(),
	}, nil
}

// Trust records the reviewed content. Any edit, even one made since the
// review, leaves the file untrusted.
func (r Review) Trust() error {
	if err := fsys.Replace(r.recordFile, []byte(r.record)); err != nil {
		return err
	}
	return fsys.Replace(r.textFile(), []byte(trustedTextHeader+r.Text))
}

// Distrust forgets the trust in a workspace's file, and reports whether there was any.
func Distrust(user workspace.User, ws workspace.Workspace) (bool, error) {
	err := os.Remove(newLoader(user, ws, nil).trustFile())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
