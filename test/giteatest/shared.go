package giteatest

import (
	"os"
	"sync"
	"testing"

	"landbot/test/testkit"
)

var shared struct {
	once   sync.Once
	dir    string
	server *Server
	err    error
}

// Shared is this test binary's one Server, started on first use. TestMain calls StopShared.
func Shared(tb testing.TB) *Server {
	tb.Helper()
	testkit.Program(tb, "gitea", "install Gitea 1.25, for instance with `micromamba install -c conda-forge gitea`")
	shared.once.Do(func() {
		shared.dir, shared.err = os.MkdirTemp("", "landbot-gitea-")
		if shared.err == nil {
			shared.server, shared.err = Start(shared.dir)
		}
	})
	testkit.Must(tb, shared.err)
	return shared.server
}

// StopShared stops the shared Server, if it was started, and removes its files.
func StopShared() {
	if shared.server != nil {
		shared.server.Stop()
	}
	if shared.dir != "" {
		_ = os.RemoveAll(shared.dir)
	}
}
