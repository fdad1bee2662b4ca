package wrap

import (
	"cmp"
	"path"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// Mounts returns the folders and named volumes that the options of docker run mount.
func Mounts(c *facts.Command, o argv.Options) []facts.Mount {
	var mounts []facts.Mount
	add := func(source, target string, readOnly bool) {
		mount := facts.Mount{Target: path.Clean(target), ReadOnly: readOnly}
		if isPath := strings.HasPrefix(source, "/") || strings.HasPrefix(source, "."); isPath && c.Host == facts.Local {
			mount.Source = facts.Abs(c.Dir, source)
		}
		if source != "" && target != "" {
			mounts = append(mounts, mount)
		}
	}
	for _, volume := range o.Values("-v --volume") {
		parts := strings.Split(volume, ":")
		add(parts[0], argv.At(parts, 1), argv.AnyIn(strings.Split(argv.At(parts, 2), ","), "ro"))
	}
	for _, mount := range o.Values("--mount") {
		fields := map[string]string{}
		for field := range strings.SplitSeq(mount, ",") {
			name, value, _ := strings.Cut(field, "=")
			fields[name] = cmp.Or(value, "true")
		}
		add(cmp.Or(fields["source"], fields["src"]), cmp.Or(fields["target"], fields["destination"], fields["dst"]),
			argv.In(cmp.Or(fields["readonly"], fields["ro"]), "true 1"))
	}
	if o.Has("--volumes-from") {
		mounts = append(mounts, facts.AllUnseen...)
	}
	return mounts
}
