package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"landbot/internal/logging"
)

const (
	// mostConnections keeps a command from using up landbot's own file descriptors. Further ones wait.
	mostConnections = 128
	mostFailures    = 10
)

// Gateway serves one command.
type Gateway struct {
	// Inner is for Program. The caller closes it once that has started.
	Inner *os.File

	rules   Rules
	stop    context.CancelFunc
	serving sync.WaitGroup
	slots   chan struct{}
	err     error // why it never served

	mu       sync.Mutex
	failures []string
}

// Open starts a gateway, which waits for Program to hand it its ports.
func Open(ctx context.Context, rules Rules) (*Gateway, error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	g := &Gateway{Inner: os.NewFile(uintptr(pair[0]), "gateway"), rules: rules, slots: make(chan struct{}, mostConnections)}
	outer := os.NewFile(uintptr(pair[1]), "gateway")
	defer func() { _ = outer.Close() }()
	link, err := net.FileConn(outer)
	if err != nil {
		return nil, errors.Join(err, g.Inner.Close())
	}
	ctx, g.stop = context.WithCancel(ctx)
	g.serving.Go(func() {
		defer logging.Recover(&g.err)
		g.err = g.serve(ctx, link.(*net.UnixConn))
	})
	return g, nil
}

// Command is the command line that runs another behind the gateway.
func (g *Gateway) Command(command ...string) []string {
	var ports []string
	for _, t := range g.rules.onLoopback() {
		ports = append(ports, strconv.Itoa(int(t.port)))
	}
	return append([]string{Program, strings.Join(ports, " ")}, command...)
}

// Close, after the command's end, ends every connection, and says which could not be made. An error
// means that the command never had the gateway.
func (g *Gateway) Close() (failures []string, err error) {
	_ = g.Inner.Close()
	g.stop()
	g.serving.Wait()
	return g.failures, g.err
}

func (g *Gateway) serve(ctx context.Context, link *net.UnixConn) error {
	direct := g.rules.onLoopback()
	listeners, err := receive(link, len(direct)+1)
	for i, listener := range listeners {
		handle := g.proxy
		if i < len(direct) {
			handle = func(ctx context.Context, client net.Conn) { g.forward(ctx, client, direct[i]) }
		}
		context.AfterFunc(ctx, func() { _ = listener.Close() })
		g.serving.Go(func() { g.accept(ctx, listener, handle) })
	}
	return err
}

func receive(link *net.UnixConn, count int) ([]net.Listener, error) {
	defer func() { _ = link.Close() }()
	control := make([]byte, syscall.CmsgSpace(4*count))
	_, size, _, _, _ := link.ReadMsgUnix(make([]byte, 1), control) // a failure leaves no message
	messages, err := syscall.ParseSocketControlMessage(control[:max(size, 0)])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the gateway's ports were not opened")
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	var listeners []net.Listener
	for _, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "gateway")
		listener, listenErr := net.FileListener(file)
		if err = errors.Join(err, listenErr, file.Close()); err == nil {
			listeners = append(listeners, listener)
		}
	}
	return listeners, err
}

func (g *Gateway) accept(ctx context.Context, listener net.Listener, handle func(context.Context, net.Conn)) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		g.slots <- struct{}{} // when ctx ends, so do the connections that hold them
		g.serving.Go(func() {
			defer logging.Recover(new(error)) // the command sees a broken connection
			defer func() { <-g.slots }()
			ctx, end := context.WithCancel(ctx)
			defer end()
			context.AfterFunc(ctx, func() { _ = client.Close() })
			handle(ctx, client)
		})
	}
}

func (g *Gateway) note(t target, why error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	failure := fmt.Sprintf("no connection to %.200q: %.300s", t.String(), why)
	if len(g.failures) < mostFailures && !slices.Contains(g.failures, failure) {
		g.failures = append(g.failures, failure)
	}
}
