package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/packs"
)

// Show judges an agent's own tool that puts a file, or with part only some of
// it, into the conversation. It has the guards that printing the file would.
func (p *Policy) Show(path string, part bool) Finding {
	access := files.Access{Path: path, Op: files.Print}
	if part {
		access.Op = files.Peek
	}
	allowed := Finding{Verdict: Allow, Text: path, Key: byReading + keySeparator + path}
	// Agents show these to their models as pictures and pages, not as bytes.
	isMedia := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".pdf", ".ipynb", ".mp3", ".wav", ".mp4"}, strings.ToLower(filepath.Ext(path)))
	c := &facts.Command{Place: &p.place, Dir: "/", ToCaller: true, Earlier: &facts.History{}}
	for _, hit := range packs.JudgeOutput(c, []files.Access{access}, p.settings.MaxPrintSize, p.settings.RefuseBinary) {
		if !isMedia && p.enabled(hit.Rule.ID) {
			allowed.Verdict = Deny
			return allowed.by(hit)
		}
	}
	if p.settings.Mode == AskAll {
		return AskAll.object(allowed)
	}
	return allowed
}
