package gateway

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

const (
	maxHeader = 64 << 10
	dialTime  = 10 * time.Second // for each address
)

// proxy serves one request: a tunnel, or plain HTTP.
func (g *Gateway) proxy(ctx context.Context, client net.Conn) {
	limited := &io.LimitedReader{R: client, N: maxHeader}
	reader := bufio.NewReader(limited)
	request, err := http.ReadRequest(reader)
	if err != nil {
		return
	}
	limited.N = math.MaxInt64
	tunnel := request.Method == http.MethodConnect
	t, err := parseTarget(net.JoinHostPort(request.URL.Hostname(), cmp.Or(request.URL.Port(), "80")))
	if err != nil || !tunnel && request.URL.Scheme != "http" {
		answer(client, http.StatusBadRequest)
		return
	}
	server, upstream, err := g.connect(ctx, t, tunnel)
	if err == nil && tunnel && upstream != nil {
		err = tunnelThrough(server, upstream, t)
	}
	switch {
	case errors.Is(err, errAdminPort), errors.Is(err, errPort), errors.Is(err, errNotPublic):
		g.note(t, err)
		answer(client, http.StatusForbidden)
	case err != nil:
		g.note(t, err)
		answer(client, http.StatusBadGateway)
	case tunnel:
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		splice(client, reader, server)
	default:
		relay(client, request, server, upstream)
	}
}

func answer(client net.Conn, status int) {
	fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", status, http.StatusText(status))
}

// forward serves a connection to a port that stands for one on the machine's loopback.
func (g *Gateway) forward(ctx context.Context, client net.Conn, t target) {
	server, upstream, err := g.connect(ctx, t, true)
	if err == nil && upstream != nil {
		err = tunnelThrough(server, upstream, t)
	}
	if err != nil {
		g.note(t, err)
		return
	}
	splice(client, client, server)
}

// connect judges a target, and reaches it or the proxy in front of it. It dials the very addresses
// that it judged, since a second lookup could give others. The connection ends with ctx.
func (g *Gateway) connect(ctx context.Context, t target, tunnel bool) (server net.Conn, upstream *url.URL, err error) {
	own, err := ownAddresses()
	if err != nil {
		return nil, nil, err
	}
	if err := g.rules.judge(t, nil, own); err != nil {
		return nil, nil, err
	}
	addresses, unresolved := net.DefaultResolver.LookupNetIP(ctx, "ip", t.host)
	if err := g.rules.judge(t, addresses, own); err != nil {
		return nil, nil, err
	}
	if g.rules.Upstream != nil {
		if upstream, err = g.rules.Upstream(&url.URL{Scheme: map[bool]string{true: "https", false: "http"}[tunnel], Host: t.String()}); err != nil {
			return nil, nil, errors.New("landbot's own proxy setting is malformed") // the error would quote its password
		}
	}
	switch {
	case upstream != nil: // behind a proxy, often no outside name can be looked up
		server, err = dialUpstream(ctx, upstream)
	case unresolved != nil:
		err = errors.New("its name could not be looked up")
	default:
		server, err = dialAny(ctx, addresses, t.port)
	}
	if err == nil {
		context.AfterFunc(ctx, func() { _ = server.Close() })
	}
	return server, upstream, err
}

func ownAddresses() ([]netip.Addr, error) {
	all, err := net.InterfaceAddrs()
	var own []netip.Addr
	for _, address := range all {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			own = append(own, prefix.Addr().Unmap())
		}
	}
	return own, err
}

// dialAny tries IPv4 first: where IPv6 is broken, each try costs the whole of dialTime.
func dialAny(ctx context.Context, addresses []netip.Addr, port uint16) (server net.Conn, err error) {
	slices.SortStableFunc(addresses, func(a, b netip.Addr) int { return a.Unmap().BitLen() - b.Unmap().BitLen() })
	err = errors.New("it has no address")
	for _, address := range addresses {
		if server, err = (&net.Dialer{Timeout: dialTime}).DialContext(ctx, "tcp", netip.AddrPortFrom(address, port).String()); err == nil {
			break
		}
	}
	return server, err
}

func dialUpstream(ctx context.Context, upstream *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTime}
	switch upstream.Scheme {
	case "http":
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "80")))
	case "https":
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "443")))
	}
	return nil, errors.New("landbot's own proxy is no HTTP proxy")
}

func authorize(request *http.Request, upstream *url.URL) {
	if upstream.User != nil {
		password, _ := upstream.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
	}
}

func tunnelThrough(server net.Conn, upstream *url.URL, t target) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.String()}, Host: t.String(), Header: http.Header{}}
	authorize(request, upstream)
	if err := request.Write(server); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(bytewise{server}), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("landbot's own proxy answered %d", response.StatusCode)
	}
	return err
}

// bytewise keeps a buffer from taking the first bytes of a tunnel along with the header before them.
type bytewise struct{ io.Reader }

func (b bytewise) Read(p []byte) (int, error) { return b.Reader.Read(p[:min(1, len(p))]) }

// relay passes on one request, and no more: the next may be for another host.
func relay(client net.Conn, request *http.Request, server net.Conn, upstream *url.URL) {
	request.Close = true
	for _, name := range []string{"Connection", "Proxy-Connection", "Proxy-Authorization", "Upgrade"} {
		request.Header.Del(name)
	}
	write := request.Write
	if upstream != nil {
		authorize(request, upstream)
		write = request.WriteProxy
	}
	if write(server) == nil {
		_, _ = io.Copy(client, server) // the command sees whatever goes wrong
	}
}

// splice copies both ways until the server is done. sent is what the client sends.
func splice(client net.Conn, sent io.Reader, server net.Conn) {
	go func() {
		_, _ = io.Copy(server, sent)
		if half, ok := server.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, server)
}
