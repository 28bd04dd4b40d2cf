package world

import (
	"io"
	"net/http"
	"strings"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/connect"
)

// Interceptor sees each of the service's API calls before the forge does, in the goroutine that
// makes it. It returns the status to answer with, or zero to let the call through.
type Interceptor func(call *http.Request) (status int)

// Intercept replaces the interceptor. Nil removes it.
func (w *World) Intercept(interceptor Interceptor) { w.interceptor.Store(&interceptor) }

func (w *World) connect(settings config.Forge, transport http.RoundTripper) (forge.Forge, error) {
	return connect.New(settings, intercepted{w, transport})
}

type intercepted struct {
	world *World
	next  http.RoundTripper
}

func (i intercepted) RoundTrip(call *http.Request) (*http.Response, error) {
	status := 0
	if interceptor := i.world.interceptor.Load(); interceptor != nil && *interceptor != nil {
		status = (*interceptor)(call)
	}
	if status == 0 {
		return i.next.RoundTrip(call)
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("{}")), Request: call}, nil
}
