package gateway

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
)

// Nothing here opens a connection.
func TestWhatMayBeReached(t *testing.T) {
	rules := Rules{Hosts: []string{"packages.test:4873", "localhost:8081", "packages.test:8081"}, AdminPort: 8081}
	own := []netip.Addr{netip.MustParseAddr("203.0.113.9")}
	for asked, want := range map[string]error{
		"a.test:443 203.0.113.1":            nil,
		"a.test:80 2001:db8::1":             nil,
		"a.test:443 64:ff9b::203.0.113.1":   nil,
		"Packages.Test.:4873 10.0.0.1":      nil,
		"packages.test:4873 127.0.0.1":      nil,
		"packages.test:8081 10.0.0.1":       nil,
		"a.test:22 203.0.113.1":             errPort,
		"a.test:8081 127.0.0.1":             errPort,
		"packages.test:443 10.0.0.1":        errNotPublic,
		"a.test:443 203.0.113.9":            errNotPublic,
		"a.test:443 203.0.113.1 127.0.0.1":  errNotPublic,
		"a.test:80 0.0.0.0":                 errNotPublic,
		"a.test:80 ::1":                     errNotPublic,
		"a.test:80 ::ffff:127.0.0.2":        errNotPublic,
		"a.test:80 169.254.1.1":             errNotPublic,
		"a.test:80 fe80::1%eth0":            errNotPublic,
		"a.test:80 fd00::1":                 errNotPublic,
		"a.test:80 100.64.0.1":              errNotPublic,
		"a.test:80 64:ff9b::192.168.0.1":    errNotPublic,
		"localhost:8081 127.0.0.1":          errAdminPort,
		"packages.test:8081 203.0.113.9":    errAdminPort,
		"packages.test:8081 ::ffff:0.0.0.0": errAdminPort,
	} {
		words := strings.Fields(asked)
		var addresses []netip.Addr
		for _, word := range words[1:] {
			addresses = append(addresses, netip.MustParseAddr(word))
		}
		target, _ := parseTarget(words[0])
		if got := rules.judge(target, addresses, own); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", asked, got, want)
		}
	}
}
