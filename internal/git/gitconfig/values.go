package gitconfig

import "bytes"

// Values returns what a config file's content gives for a name in a section,
// with any subsection. Both are in lower case. A malformed file has no values.
func Values(content []byte, section, name string) (values []string) {
	if lower := bytes.ToLower(content); !bytes.Contains(lower, []byte(name)) || !bytes.Contains(lower, []byte(section)) {
		return nil
	}
	entries, _ := parse(string(content))
	for _, e := range entries {
		if e.section == section && e.name == name && e.value != "" {
			values = append(values, e.value)
		}
	}
	return values
}
