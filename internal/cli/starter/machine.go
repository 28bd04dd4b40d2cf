package starter

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const askTimeout = 20 * time.Second

// machine is what a proposal needs to know of the host that will run the gate.
type machine struct {
	cache string // a folder for the gate
	// ask runs a program, and gives what it printed, or "" if it failed.
	ask    func(program string, args ...string) string
	exists func(path string) bool
}

func thisMachine(ctx context.Context, dir, cache string) machine {
	ask := func(program string, args ...string) string {
		ctx, cancel := context.WithTimeout(ctx, askTimeout)
		defer cancel()
		cmd := exec.CommandContext(ctx, program, args...)
		// A version manager picks by the folder. Go is not to download the release that go.mod names.
		cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), "GOTOOLCHAIN=local"), time.Second
		out, err := cmd.Output()
		if err != nil {
			return ""
		}
		return strings.TrimSpace(string(out))
	}
	return machine{cache: cache, ask: ask, exists: func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}}
}

// tool is how the sandbox gets a language's programs.
type tool struct {
	bin     string
	mounts  []string
	missing string // its name, if it is not installed
}

// locate asks a program for the folder that it is installed in, since what PATH gives may be a
// version manager's stand-in. Only the named parts of that folder are mounted: it may be a home.
func (m machine) locate(parts []string, program string, args ...string) tool {
	prefix := m.ask(program, args...)
	if !filepath.IsAbs(prefix) {
		return tool{missing: program}
	}
	found := tool{bin: filepath.Join(prefix, "bin")}
	for _, part := range parts {
		folder := filepath.Join(prefix, part)
		if !strings.HasPrefix(folder, "/usr/") && m.exists(folder) { // the sandbox shows /usr anyway
			found.mounts = append(found.mounts, folder)
		}
	}
	return found
}
