//go:build linux

package faults

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"landbot/test/testkit"
	"landbot/test/world"
)

// replica is one `landbot serve`, through all its lives.
type replica struct {
	stage               *stage
	name                string
	listen, adminListen string
	forgeURL            string

	mu    sync.Mutex
	cmd   *exec.Cmd // nil while it is meant to be down
	ended chan struct{}
}

func (r *replica) dataDir() string { return filepath.Join(r.stage.disk.dir, r.name) }

// mirror is where the test finds the replica's mirror.
func (r *replica) mirror() string {
	return r.stage.disk.reach(filepath.Join(r.dataDir(), "mirrors", "hub", r.stage.Name+".git"))
}

// launch starts the process, unless it runs already.
func (r *replica) launch() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cmd != nil {
		return
	}
	s, forge := r.stage, r.stage.host.Config()
	forge.URL = r.forgeURL
	s.Set(world.YAML{"listen": r.listen, "admin_listen": r.adminListen, "data_dir": r.dataDir(), "forges": world.ForgeYAML(forge)})
	config := filepath.Join(s.Dir, r.name+".yaml")
	testkit.Must(s.t, os.Rename(s.ConfigPath(), config))
	s.Configure(nil)
	cmd, ended := s.disk.enter(s.Command("serve", "--config", config)), make(chan struct{})
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.log, s.log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	note(s.log, "starting %s", r.name)
	testkit.Must(s.t, cmd.Start())
	r.cmd, r.ended = cmd, ended
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
}

// start is launch, and waits until the process serves.
func (r *replica) start() {
	r.launch()
	r.stage.await(r.name+" to serve", func() bool {
		response, err := client.Get("http://" + r.listen + "/healthz")
		if err != nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			return r.cmd == nil // a trap has killed it already
		}
		_ = response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}

// end signals the process alone, so its children live on, and reports how it exited.
func (r *replica) end(signal syscall.Signal) *os.ProcessState {
	r.mu.Lock()
	defer r.mu.Unlock()
	cmd := r.cmd
	if cmd == nil {
		return nil
	}
	_ = cmd.Process.Signal(signal)
	<-r.ended
	r.cmd = nil
	note(r.stage.log, "%s ended: %s", r.name, cmd.ProcessState)
	return cmd.ProcessState
}

func (r *replica) kill() {
	if r.end(syscall.SIGKILL) != nil {
		r.stage.tally.add("kills")
	}
}

// crashed reports whether the process ended by itself.
func (r *replica) crashed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.ended:
		return r.cmd != nil
	default:
		return false
	}
}
