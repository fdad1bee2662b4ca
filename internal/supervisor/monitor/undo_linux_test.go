package monitor

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gsh/internal/undo"
)

const startingTree = `mkdir -p a/a b; for f in a/b a/a/c b/a c; do echo "$f" > $f; done; seq 50000 > a/c; chmod 750 c; ln -s ../a b/b`

// operations are run with two random paths and a number. Many fail, as real commands do.
var operations = []string{
	"echo $3 > $1", "echo $3 >> $1", "seq $3 | tee $1 $2", "touch $1", "truncate -s $3 $1", "dd if=$1 of=$2 conv=notrunc seek=1",
	"rm $1", "rm -r $1", "rmdir $1", "mkdir -p $1", "mv $1 $2", "mv -T $1 $2", "cp -a $1 $2", "cp $1 $2", "install -D -m 700 $1 $2",
	"ln $1 $2", "ln -sf $1 $2", "ln -sr $1 $2", "chmod 755 $1", "chmod -R go-rwx $1", "sed -i s/a/$3/ $1", "sort -r -o $1 $1",
	"tar cf - $1 | (cd $2 && tar xf -)", "find $1 -type f -delete", "(cd $1 && echo $3 > b)", "mkfifo $1.fifo",
}

func (s *site) tree() map[string]string {
	tree := map[string]string{}
	err := filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == ".git" {
			return filepath.SkipDir
		}
		info, _ := entry.Info()
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		tree[strings.TrimPrefix(path, s.root)] = fmt.Sprint(info.Mode(), " ", content)
		return err
	})
	if err != nil {
		s.Fatal(err)
	}
	return tree
}

// undoAndCompare undoes an entry, if it exists, and returns the undo's own id.
func (s *site) undoAndCompare(id string, want map[string]string, history string) string {
	s.Helper()
	entries, err := s.store().List()
	var result undo.Result
	for _, entry := range entries {
		if entry.ID == id {
			result, err = s.store().Restore(entry, undo.Stop)
		}
	}
	if got := s.tree(); err != nil || !maps.Equal(got, want) {
		s.Fatalf("undoing %s: %v, %+v\n got %.30q\nwant %.30q\nafter:\n%s", id, err, result, got, want, history)
	}
	return result.ID
}

func TestRandomOperationsAreUndone(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 6))
			path := func() string {
				parts := make([]string, 1+random.IntN(5)/2)
				for i := range parts {
					parts[i] = string(rune('a' + random.IntN(3)))
				}
				return strings.Join(parts, "/")
			}
			s := newSite(t, startingTree)
			// Links that get moved can point anywhere, so they are kept inside.
			// realpath never ends on a link such as c -> c/b, which ls reports.
			guard := `inside() { case $(ls -dL "$1" 2>&1) in *"Too many"*) return 1;; esac
				case $(realpath -m "$1") in "$HOME"/.git*) return 1;; "$HOME"/*) ;; *) return 1;; esac; }` + "\n"
			trees, calls, history := []map[string]string{s.tree()}, []string{}, ""
			for range 3 {
				source := ""
				for range 12 {
					source += fmt.Sprintf("set -- %s %s %d; inside $1 && inside $2 && inside $1/b && inside $2/$1 && %s\n",
						path(), path(), random.IntN(99), operations[random.IntN(len(operations))])
				}
				s.run(guard + source)
				trees, calls, history = append(trees, s.tree()), append(calls, s.config.Call), history+source+"\n"
			}
			var undos []string
			for i := len(calls) - 1; i >= 0; i-- {
				undos = append(undos, s.undoAndCompare(calls[i], trees[i], history))
			}
			for i := range calls {
				s.undoAndCompare(undos[len(calls)-1-i], trees[i+1], history)
			}
		})
	}
}

func TestUndoAfterGitRewroteTheWorkTree(t *testing.T) {
	s := newSite(t, `mkdir -p src dist; echo dist/ > .gitignore; echo local.ini >> .gitignore; echo 1 | tee src/a src/b > dist/tracked
		git add -f .; git commit -qm one; git checkout -qb other; git rm -qr src; git commit -qm two; git checkout -q main
		echo 2 | tee src/a dist/tracked untracked > local.ini`)
	start := s.tree()
	for _, source := range []string{"git reset --hard", "git clean -fdx", "git stash -a", "git checkout -f other"} {
		if s.run(source); maps.Equal(s.tree(), start) {
			t.Fatalf("%s changed nothing", source)
		}
		s.undoAndCompare(s.config.Call, start, source)
	}
}

func TestOperandsAreSavedWithoutAGate(t *testing.T) {
	s := newSite(t, startingTree)
	start := s.tree()
	for _, command := range []string{"rm -rf a b", "env mv a/a b/new", "mv b a/a", "mv c b/a", "cp -r a new", "sed -i s/a/x/ a/b b/b/a/c", "mkdir -p x/y/z", "dd if=c of=a/b"} {
		s.config.Call += "c"
		m, args := New(s.config), strings.Fields(command)
		m.SaveOperands(args, s.root)
		run := exec.Command(args[0], args[1:]...)
		if run.Dir = s.root; run.Run() != nil || maps.Equal(s.tree(), start) {
			t.Fatalf("%s failed, or changed nothing", command)
		}
		m.Flush()
		s.undoAndCompare(s.config.Call, start, command)
	}
}
