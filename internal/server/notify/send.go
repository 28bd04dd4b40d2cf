package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"syscall"
	"time"
)

// errRejected is an answer that another try would only repeat.
var errRejected = errors.New("it rejects the notification")

// A redirect would turn the POST into a GET, and report that as delivered.
var courier = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func post(ctx context.Context, url string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%w: its URL is not valid", errRejected)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "landbot")
	reply, err := courier.Do(request)
	if err != nil {
		return withoutAddress(err)
	}
	_, _ = io.CopyN(io.Discard, reply.Body, 4<<10) // so that the connection can be used again
	_ = reply.Body.Close()
	switch code := reply.StatusCode; {
	case code/100 == 2:
		return nil
	case code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests:
		return fmt.Errorf("it answers %d", code)
	default:
		return fmt.Errorf("%w with %d", errRejected, code)
	}
}

// withoutAddress names the cause in words of its own, since net/http's quote the URL, which is a secret.
func withoutAddress(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host's name does not resolve")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("its certificate is not trusted")
	}
	return errors.New("the connection failed")
}

// pipe runs a command with body as its input. Its output is dropped: that may quote a secret.
func pipe(ctx context.Context, command, dir string, body []byte) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, bytes.NewReader(body), time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Run()
}
