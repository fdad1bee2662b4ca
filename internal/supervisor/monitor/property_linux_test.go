package monitor

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/config"
	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/gate/gatetest"
	"gsh/internal/undo"
	"gsh/internal/workspace"
)

var (
	seeds     = flag.Uint64("seeds", 4, "how many histories TestNothingIsLost tries")
	firstSeed = flag.Uint64("first-seed", 0, "the first of them")
)

// The site saves files of up to 100 KB, copies a few of up to 32 KB, and ignores d/ and node_modules/.
const startingTree = `mkdir -p a/a b d/a many; for f in a/b a/a/c b/a c $(seq -f many/%g 64); do echo "$f" > $f; done; chmod 750 c; ln -s ../a b/b
	printf 'd/\nnode_modules/\n' > .gitignore; git add -A; git commit -qm one; git branch side; git tag v1
	echo stashed >> c; git stash -q; echo edited >> b/a
	seq 10000 > a/c; seq 30000 > d/b; seq 40000 > b/c; echo data > d/a/a; ln a/b d/c; ln a/c a/a/a`

// After usesUpCopies, a call keeps even its small files by links.
const usesUpCopies = "sed -i s/^/x/ many/*\n"

// operations are run with two random paths and a number. Many fail, as real commands do.
var operations = []string{
	"echo $3 > $1", "echo $3 >> $1", "seq $3 | tee $1 $2", "[ -e $1 ] || touch $1", "truncate -s $3 $1", "dd if=$1 of=$2 conv=notrunc seek=1 count=999",
	"rm $1", "rm -r $1", "rmdir $1", "mkdir -p $1", "mv $1 $2", "mv -T $1 $2", "mv $1 $2", "cp -a $1 $2", "cp $1 $2", "install -D -m 700 $1 $2",
	"ln $1 $2", "ln -f $1 $2", "ln -sf $1 $2", "ln -sr $1 $2", "chmod 755 $1", "chmod -R go-rwx $1", "sed -i s/1/$3/ $1", "sort -r -o $1 $1",
	// dd holds the archive back, or tar could chase its own output.
	"tar cf - $1 | dd bs=64M iflag=fullblock | (cd $2 && tar xf -)",
	"find $1 -type f -delete", "(cd $1 && echo $3 > b)", "mkfifo $1.fifo", "seq ${3}000 > $1", "gzip -1 $1",
	"mv $1 $1.old && mv $2 $1",
}

var gitOperations = []string{
	"git add -A", "git add -A && git commit -qm $3", "git checkout -qb new$3", "git checkout -qf side", "git reset -q --hard", "git reset -q HEAD~1",
	"git stash -qu", "git stash pop -q", "git stash drop -q", "git tag t$3", "git tag -d v1", "git branch -D side", "git clean -fdxq", "git mv $1 $2",
	"git rm -qr --cached $1", "git merge -q side", "git checkout -q --detach", "git pack-refs --all",
}

// Links that get moved can point anywhere, so they are kept inside. realpath
// never ends on a link such as c -> c/b, which ls reports.
const guard = `inside() { case $(ls -dL "$@" 2>&1) in *"Too many"*) return 1;; esac
	for real in $(realpath -m "$@"); do case $real in "$HOME"/.git*) return 1;; "$HOME"/*) ;; *) return 1;; esac; done; }` + "\n"

// history is a site with the random things that are done to it.
type history struct {
	*site
	random *rand.Rand
	told   string
}

func (h *history) path() string {
	parts := make([]string, 1+h.random.IntN(5)/2)
	for i := range parts {
		parts[i] = string(rune('a' + h.random.IntN(3)))
	}
	if h.random.IntN(5) == 0 {
		parts[0] = "d"
	}
	return strings.Join(parts, "/")
}

func (h *history) script(from ...[]string) (source string) {
	for range 10 {
		list := from[h.random.IntN(len(from))]
		source += fmt.Sprintf("set -- %s %s %d; inside $1 $2 $1/b $2/$1 && %s\n", h.path(), h.path(), h.random.IntN(99), list[h.random.IntN(len(list))])
	}
	return source
}

// act makes one entry, unless nothing changes.
func (h *history) act() {
	opening, changes := "", 0
	if h.random.IntN(2) == 0 {
		opening, changes = usesUpCopies, 2*64
	}
	switch source := opening + h.script(operations); h.random.IntN(6) {
	case 0:
		h.edit(filepath.Join(h.root, h.path()), h.random.IntN(2) == 0)
	case 1:
		h.fatal = changes + 1 + h.random.IntN(6)
		h.told += fmt.Sprintf("killed at change %d of:\n%s\n", h.fatal, source)
		h.run(guard + source)
	case 2, 3:
		source = opening + h.script(operations, operations, gitOperations)
		fallthrough
	default:
		h.told += source + "\n"
		h.run(guard + source)
	}
}

// edit is an agent's own tool. Not every agent says when that is done.
func (h *history) edit(path string, concluded bool) {
	h.config.Call += "c"
	h.told += fmt.Sprintf("a tool writes %s; concluded: %v\n\n", path, concluded)
	if real, err := filepath.EvalSymlinks(filepath.Dir(path)); err != nil || real != filepath.Dir(path) || kindAt(path) > gate.Regular {
		return
	}
	journal := h.store().Begin(undo.Call{ID: h.config.Call, Kind: undo.ByTool})
	loss := journal.Writing(path)
	if journal.Leave(path); loss == nil {
		_ = os.WriteFile(path, []byte("by a tool "+h.config.Call), 0o644) // a tool may fail too
	}
	if concluded {
		if _, err := h.store().Conclude(path); err != nil {
			h.Fatal(err)
		}
	}
}

// takeBack undoes entries as one step, and may first be killed at it.
func (h *history) takeBack(want snapshot, ids ...string) (undoID string) {
	h.Helper()
	h.told += fmt.Sprintln("undo", ids)
	for h.random.IntN(3) == 0 {
		fatal := 1 + h.random.IntN(12)
		h.told += fmt.Sprintln("  killed at change", fatal)
		if h.killedUndo(fatal, ids) {
			undoID = h.history().Entries[0].ID
			h.compare(want, h.told)
			return undoID
		}
	}
	result, err := undoOrFinish(h.store(), ids)
	if err != nil || result.Failed != nil {
		h.Fatalf("undoing %s: %v, %+v\nafter:\n%s", ids, err, result, h.told)
	}
	h.compare(want, h.told)
	return result.ID
}

func undoOrFinish(store undo.Store, ids []string) (undo.Result, error) {
	history, err := store.History()
	if err != nil {
		return undo.Result{}, err
	}
	if open, found := history.Unfinished(); found {
		return history.Finish(open, undo.Stop)
	}
	var request undo.Request
	for _, id := range ids {
		if entry, found := history.Find(id); found {
			request.Entries = append(request.Entries, entry)
		}
	}
	return history.Undo(request)
}

// undoVariable holds an undoOrder, in a process that is to carry it out.
const undoVariable = "TEST_UNDO"

type undoOrder struct {
	User      workspace.User
	Workspace workspace.Workspace
	Undo      config.Undo
	IDs       []string
}

func undoOnOrder(text string) int {
	var order undoOrder
	err := json.Unmarshal([]byte(text), &order)
	if err == nil {
		_, err = undoOrFinish(undo.StoreOf(order.User, order.Workspace, order.Undo), order.IDs)
	}
	fmt.Print("ended: ", err)
	return 0
}

// killedUndo runs an undo in a process that is killed just before one of its
// changes to the workspace. It reports whether the undo came to its end first.
func (h *history) killedUndo(fatal int, ids []string) bool {
	order, err := json.Marshal(undoOrder{h.config.User, h.config.Workspace, h.config.Undo, ids})
	if err != nil {
		h.Fatal(err)
	}
	self, _ := os.Executable()
	script := gatetest.Start(h.T, h.root, fmt.Sprintf("%s='%s' exec '%s'", undoVariable, order, self))
	var listener gate.Listener
	go func() { _ = listener.Serve(script.Listener, &killer{h.root, fatal}) }()
	defer listener.Stop()
	output := script.Wait()
	if _, unfinished := h.history().Unfinished(); output != "ended: <nil>" && (output != "" || !unfinished) {
		h.Fatalf("the undo printed %q; unfinished: %v\nafter:\n%s", output, unfinished, h.told)
	}
	return output != ""
}

type killer struct {
	root  string
	fatal int
}

func (k *killer) Exec(gate.Exec) gate.Reply { return gate.Proceed() }
func (k *killer) Blind(gate.Process, error) {}

func (k *killer) Change(change gate.Change) gate.Reply {
	if !strings.HasPrefix(change.Path, k.root) {
		return gate.Proceed()
	}
	if k.fatal--; k.fatal == 0 && change.Process.RunsOwnProgram() {
		_ = unix.Kill(int(change.Process), unix.SIGKILL)
	}
	return gate.Proceed()
}

// Every question gets a no. So every state that the workspace was ever in has to
// come back exactly, one step at a time and in one go, and forward again.
func TestNothingIsLost(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &history{site: newSite(t, startingTree), random: rand.New(rand.NewPCG(seed, 6))}
			h.config.Undo.MaxFileSize = 100 << 10
			time.Sleep(10 * time.Millisecond) // so that the starting files do not count as born in the first call
			states, calls := []snapshot{h.snapshot()}, []string{}
			for range 4 {
				h.act()
				states, calls = append(states, h.snapshot()), append(calls, h.config.Call)
			}
			if len(h.warnings) > 0 {
				t.Skipf("a large file was committed and then overwritten, so git has it and undo does not: %q", h.warnings)
			}
			undos := make([]string, len(calls))
			for i := len(calls) - 1; i >= 0; i-- {
				undos[i] = h.takeBack(states[i], calls[i])
			}
			for i := range calls {
				h.takeBack(states[i+1], undos[i])
			}
			from := h.random.IntN(2)
			h.takeBack(states[len(calls)], h.takeBack(states[from], calls[from:]...))
		})
	}
}
