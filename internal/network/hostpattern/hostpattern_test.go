package hostpattern

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func list(t *testing.T, patterns string) List {
	t.Helper()
	l, err := ParseList(strings.Fields(patterns))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestTargetsAreNormalised(t *testing.T) {
	for text, want := range map[string]string{
		"Example.COM.":       "example.com:80",
		"example.com:8080":   "example.com:8080",
		"3com.example":       "3com.example:80",
		"127.1":              "127.0.0.1:80",
		"0x7F000001":         "127.0.0.1:80",
		"0177.0.0.01":        "127.0.0.1:80",
		"2130706433:1":       "127.0.0.1:1",
		"[::ffff:7f00:1]:22": "127.0.0.1:22",
		"2001:DB8:0::1":      "[2001:db8::1]:80",
	} {
		if got, err := ParseTarget(text, 80); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestBadTargetsAreRefused(t *testing.T) {
	for _, text := range []string{
		"", ".", "a..example", "example.com..", "a\x00.example.com", "a\r\n.example", "a b", "a/b", "a@b", "a%2eb", "\xff",
		"\u212aey.example", "[fe80::1%eth0]:80", "[example.com]", "[::1", "[::1]x", "a:0", "a:65536", "a:", "a:+1",
		"256.0.0.1", "1.2.3.4.5", "09.1", "0b1.1", "1_0.1", "example.1", "4294967296", "*.example.com",
		strings.Repeat("a", 64) + ".example", strings.Repeat("a.", 130) + "example",
	} {
		if got, err := ParseTarget(text, 80); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestBadPatternsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"https://example.com": "only the host",
		"example.com/path":    "without a path",
		"*example.com":        "cannot contain '*'",
		"a.*.example":         "cannot contain '*'",
		"*.0.0.1":             "range",
		"example.com:http":    "a port is a number",
		"":                    "1 to 63",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAllows(t *testing.T) {
	l := list(t, "Example.com *.example.org:443 !secret.example.org 192.0.2.1:22 198.51.100.0/24:80 [2001:db8::1]")
	for text, want := range map[string]bool{
		"example.com:1": true, "www.example.com:1": false, "notexample.com:1": false, "example.com.example.net:1": false,
		"a.b.example.org:443": true, "a.example.org:80": false, "example.org:443": false, "badexample.org:443": false,
		"secret.example.org:443": false, "SECRET.example.org.:443": false,
		"192.0.2.1:22": true, "192.0.513:22": true, "192.0.2.1:23": false,
		"198.51.100.7:80": true, "198.51.101.7:80": false, "[2001:db8::1]:9": true,
	} {
		target, err := ParseTarget(text, 0)
		if err != nil || l.Allows(target) != want {
			t.Errorf("%s: got %v, %v; want %v", text, !want, err, want)
		}
	}
}

func TestCheckAddress(t *testing.T) {
	l := list(t, "* 10.1.0.0/16 !10.1.2.3 127.0.0.2:443 127.0.0.3:80")
	own := []netip.Addr{netip.MustParseAddr("203.0.113.9")}
	for want, addrs := range map[Class]string{
		Public:    "203.0.113.1 2001:db8::1 64:ff9b::cb00:7101 10.1.0.1 127.0.0.2 172.32.0.1",
		Loopback:  "127.0.0.1 127.0.0.3 ::1 0.0.0.0 :: ::ffff:127.0.0.1 ::7f00:1 2002:7f00:1:: 2001::80ff:fffe",
		Metadata:  "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe fd00:ec2::254 100.100.100.200 168.63.129.16",
		LinkLocal: "169.254.0.1 fe80::1 fe80::1%eth0",
		Private:   "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fc00::1 2002:c0a8:101:: ::ffff:0:a00:1",
		Own:       "203.0.113.9 ::ffff:203.0.113.9 64:ff9b::cb00:7109",
		Reserved:  "224.0.0.1 255.255.255.255 0.1.2.3 ff02::1",
		Excepted:  "10.1.2.3",
	} {
		for addr := range strings.FieldsSeq(addrs) {
			if got := l.CheckAddress(netip.AddrPortFrom(netip.MustParseAddr(addr), 443), own); got != want {
				t.Errorf("%s: got %q, want %q", addr, got, want)
			}
		}
	}
}

func TestLocalhostPorts(t *testing.T) {
	got := list(t, "localhost:1 127.0.0.1:2 [::1]:2 127.0.0.2:3 127.0.0.1 example.com:4 localhost:5 !localhost:5").LocalhostPorts()
	if !slices.Equal(got, []uint16{1, 2}) {
		t.Errorf("got %v", got)
	}
}
