package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// The scripts take their size from $1.
const (
	arithmeticLoop = `for ((i = 0; i < $1; i++)); do ((sum += i * 3 % 7)); x=$((sum ^ i)); done`
	stringLoop     = `p=/src/app/main.go; for ((i = 0; i < $1; i++)); do
		b=${p##*/}; s="${b%.*}-$i"; [[ $s == main-*9 ]] && out+=${s//-/_}; [ "${#s}" -gt 3 ]; done`
	arrayLoop = `declare -A m; for ((i = 0; i < $1; i++)); do a+=("v$i"); m[k$i]=$i; done
		for v in "${a[@]}"; do n=$((n + ${#v})); done; for k in "${!m[@]}"; do n=$((n + m[$k])); done`
	characterLoop    = `printf -v s "%0$1d" 7; for ((i = 0; i < ${#s}; i++)); do c=${s:i:1}; done`
	substitutionLoop = `f() { echo "$1"; }; for ((i = 0; i < $1; i++)); do x=$(f $i); y=$(printf %05d $i); done`
	spawnLoop        = `for ((i = 0; i < $1; i++)); do /bin/true; done`
)

func benchShell(b *bench) {
	script := filepath.Join(b.project, "loop.sh")
	for _, loop := range []struct {
		name, source string
		size         int
		target       float64
	}{
		{"arithmetic", arithmeticLoop, 100_000, 1}, {"strings", stringLoop, 50_000, 1}, {"arrays", arrayLoop, 50_000, 1},
		{"characters", characterLoop, 20_000, 1},
		{"$(builtin)", substitutionLoop, 500, 0.5}, {"spawns", spawnLoop, 1000, 1.3},
	} {
		must(os.WriteFile(script, []byte(loop.source+"\n:"), 0o644))
		under := func(shell string, size int) []string {
			return []string{shell, "-c", ". ./loop.sh", "loop", fmt.Sprint(size)}
		}
		b.compare(fmt.Sprintf("%s, %d rounds, against bash", loop.name, loop.size), loop.target, 5,
			b.timer(under(b.gsh, loop.size)...), b.timer(under("bash", loop.size)...))
		if loop.source == spawnLoop {
			continue
		}
		// Caches make a large heap slower, so linear growth gets some slack.
		const linear = 15
		var small, large int64
		measure := func(size int, peak *int64) func() time.Duration {
			return func() (took time.Duration) {
				took, *peak = b.measure(under(b.gsh, size)...)
				return took
			}
		}
		b.compare("  time at ten times the size", linear, 3, measure(10*loop.size, &large), measure(loop.size, &small))
		b.report("  memory at ten times the size", megabytes(large), megabytes(small), float64(large)/float64(small), 10)
	}
}
