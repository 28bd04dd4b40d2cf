package gateway

import (
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
)

const (
	// Program is where the sandbox shows landbot's own program, which under this name only opens
	// the gateway's ports. No process outside the sandbox may do that without privilege.
	Program = "/run/landbot-gateway"
	// Descriptor is the number under which Program expects Gateway.Inner.
	Descriptor = 6

	loopback = "127.0.0.1"
)

// This is no call in main, so that every program that links the sandbox can use it, tests included.
func init() {
	if len(os.Args) > 2 && os.Args[0] == Program {
		fmt.Fprintln(os.Stderr, "landbot:", enter(strings.Fields(os.Args[1]), os.Args[2:]))
		os.Exit(1)
	}
}

// enter listens on the ports and on one more for the proxy, hands all of them out, and becomes the command.
func enter(ports, command []string) error {
	var (
		files       []*os.File
		descriptors []int
		proxy       string
	)
	for _, port := range append(ports, "0") {
		listener, err := net.Listen("tcp4", net.JoinHostPort(loopback, port))
		if err != nil {
			return err
		}
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		files, descriptors, proxy = append(files, file), append(descriptors, int(file.Fd())), "http://"+listener.Addr().String()
	}
	if err := syscall.Sendmsg(Descriptor, []byte{0}, syscall.UnixRights(descriptors...), nil, 0); err != nil {
		return err
	}
	for _, file := range files {
		_ = file.Close()
	}
	syscall.CloseOnExec(Descriptor)
	for name, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": ""} {
		_ = os.Setenv(name, value) // fails only for a malformed name
		_ = os.Setenv(strings.ToLower(name), value)
	}
	return syscall.Exec(command[0], command, os.Environ())
}
