// Package gateway is the only way out of a sandbox that has no network of its own: an HTTP proxy
// that listens inside it, and connects from landbot's process to what its rules allow.
package gateway

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Rules say what a command may reach: ports 80 and 443 of public addresses, and Hosts.
type Rules struct {
	Hosts     []string // host:port in lower case, at whatever address
	AdminPort uint16   // closed on this machine's addresses, even if it is among Hosts
	// Upstream, if set, names the proxy through which landbot itself reaches a URL, or none.
	Upstream func(*url.URL) (*url.URL, error)
}

// target is where a command wants to connect.
type target struct {
	host string
	port uint16
}

func parseTarget(hostPort string) (target, error) {
	host, digits, err := net.SplitHostPort(hostPort)
	port, portErr := strconv.ParseUint(digits, 10, 16)
	if err != nil || portErr != nil || host == "" {
		return target{}, errors.New("that is no host and port")
	}
	return target{strings.ToLower(strings.TrimSuffix(host, ".")), uint16(port)}, nil
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(int(t.port))) }

const listIt = "; an admin can allow it under gate.setup_hosts"

var (
	errAdminPort = errors.New("it is landbot's admin port")
	errPort      = errors.New("only ports 80 and 443 are open" + listIt)
	errNotPublic = errors.New("its address is this machine's, or is not public" + listIt)
)

// notPublic is what netip counts as global, though it is reserved or leads into a private network.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("::/96"), netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// judge says why a target with these addresses is closed, or gives nil. own are this machine's.
func (r Rules) judge(t target, addresses, own []netip.Addr) error {
	listed := slices.Contains(r.Hosts, t.String())
	if !listed && t.port != 80 && t.port != 443 {
		return errPort
	}
	for _, address := range addresses {
		address = address.WithZone("").Unmap()
		if nat64.Contains(address) {
			address, _ = netip.AddrFromSlice(address.AsSlice()[12:])
		}
		here := address.IsLoopback() || address.IsUnspecified() || slices.Contains(own, address)
		reserved := slices.ContainsFunc(notPublic, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
		switch {
		case here && t.port == r.AdminPort:
			return errAdminPort
		case !listed && (here || reserved || address.IsPrivate() || !address.IsGlobalUnicast()):
			return errNotPublic
		}
	}
	return nil
}

// onLoopback lists the Hosts that also get a port of their own in the sandbox, one for each port,
// since some tools never send a request for loopback to a proxy. Ports under 1024 cannot be opened there.
func (r Rules) onLoopback() []target {
	var targets []target
	for _, host := range r.Hosts {
		t, err := parseTarget(host)
		taken := slices.ContainsFunc(targets, func(other target) bool { return other.port == t.port })
		if err == nil && (t.host == "localhost" || t.host == loopback) && t.port >= 1024 && !taken {
			targets = append(targets, t)
		}
	}
	return targets
}
