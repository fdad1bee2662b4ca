package hostpattern

import "strings"

// URL is the part of a URL that says where to connect.
type URL struct {
	// Scheme is in lower case. User is the text before "@", still escaped.
	Scheme, User string
	// Authority is host[:port] as written, and Rest is all that follows it.
	Authority, Rest string
}

// SplitURL takes text apart. Without "://" the scheme is empty.
func SplitURL(text string) URL {
	var u URL
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		u.Scheme, text = strings.ToLower(scheme), rest
	}
	if i := strings.IndexAny(text, "/?#"); i >= 0 {
		text, u.Rest = text[:i], text[i:]
	}
	if i := strings.LastIndexByte(text, '@'); i >= 0 {
		u.User, text = text[:i], text[i+1:]
	}
	u.Authority = text
	return u
}
