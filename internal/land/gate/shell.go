package gate

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"go.uber.org/zap"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/git/supply"
	"landbot/internal/land/sandbox"
	"landbot/internal/land/sandbox/gateway"
)

const (
	// copiesFolder, in the cache of a gate with setup, holds the copies that runs get.
	copiesFolder = "landbot-copies"
	// leastSupplyTime is what fetching submodules and LFS files gets under a shorter time-out.
	leastSupplyTime = 10 * time.Minute
)

// Shell is where commands run on a worker's code: in throwaway checkouts, in the sandbox.
type Shell struct {
	Sandbox *sandbox.Sandbox
	Scratch string // the folder for checkouts

	policy   *config.Repo
	online   gateway.Rules    // for gate.setup
	copies   string           // empty where runs share the cache, or there is none
	supplier *supply.Supplier // set by For
}

// NeedsSandbox reports whether a policy runs commands on a worker's code.
func NeedsSandbox(policy *config.Repo) bool {
	return policy.Gate != nil && policy.Gate.Command != "" || len(policy.Regenerate) > 0
}

// NewShell prepares the sandbox that a policy needs, if any. Commands never see the config, the
// keys, the data, or another run's copy of a cache.
func NewShell(cfg *config.Config, policy *config.Repo, scratch string) (Shell, error) {
	if !NeedsSandbox(policy) {
		return Shell{}, nil
	}
	shell := Shell{Scratch: scratch, policy: policy, copies: CacheCopies(policy)}
	hide := append([]string{cfg.Path, cfg.DataDir}, cfg.SecretFiles...)
	for i := range cfg.Repos {
		hide = append(hide, CacheCopies(&cfg.Repos[i]))
	}
	var err error
	if shell.copies != "" {
		err = os.MkdirAll(shell.copies, 0o700)
	}
	if err == nil {
		shell.Sandbox, err = sandbox.New(policy.Sandbox, hide)
	}
	if err == nil && hasSetup(policy) {
		shell.online = onlineRules(cfg, policy.Gate)
		err = shell.Sandbox.ProbeOnline(shell.online)
	}
	if err != nil {
		return Shell{}, fmt.Errorf("%s: %w", policy.Name, err)
	}
	return shell, nil
}

// LazyShell is NewShell at first use, for a lander that only judges and so seldom needs a sandbox.
func LazyShell(cfg *config.Config, policy *config.Repo, scratch string) func() (Shell, error) {
	return sync.OnceValues(func() (Shell, error) { return NewShell(cfg, policy, scratch) })
}

// For is the shell whose checkouts get the submodules and LFS files of one repository.
func (s Shell) For(policy *config.Repo, clone *mirror.Mirror) Shell {
	dir := cmp.Or(clone.Dir, filepath.Join(s.Scratch, "mirror")) + ".supplies"
	s.policy, s.supplier = policy, &supply.Supplier{Dir: dir, Remote: clone.Remote, Approved: policy.Fence.Match(".gitmodules")}
	return s
}

// LogLimits says which limits hold for the shell's commands, and warns of those that are set and do not.
func (s Shell) LogLimits(log *zap.Logger) {
	if s.Sandbox == nil || s.policy.Sandbox.None {
		return
	}
	for _, limit := range s.Sandbox.Limits() {
		level := zap.InfoLevel
		if limit.Set && !limit.Holds {
			level = zap.WarnLevel
		}
		log.Log(level, "sandbox limit", zap.String("repo", s.policy.Name), zap.String("limit", limit.Key), zap.String("detail", limit.Detail))
	}
}

func hasSetup(policy *config.Repo) bool { return policy.Gate != nil && policy.Gate.Setup != "" }

// CacheCopies is the folder that holds the copies of a cache, or empty if runs get none.
func CacheCopies(policy *config.Repo) string {
	if !hasSetup(policy) || policy.Sandbox.Cache == "" || policy.Sandbox.None {
		return ""
	}
	return filepath.Join(policy.Sandbox.Cache, copiesFolder)
}

func onlineRules(cfg *config.Config, policy *config.Gate) gateway.Rules {
	_, digits, _ := net.SplitHostPort(cfg.AdminListen)
	port, _ := strconv.ParseUint(digits, 10, 16) // the config has checked it
	upstream := func(target *url.URL) (*url.URL, error) { return http.ProxyFromEnvironment(&http.Request{URL: target}) }
	return gateway.Rules{Hosts: policy.SetupHosts, AdminPort: uint16(port), Upstream: upstream}
}

// exitOutcome is what a command's exit says about a tree.
func exitOutcome(name string, result sandbox.Result) Outcome {
	switch {
	case result.Passed:
		return Outcome{Result: Green}
	case result.TimedOut:
		return Outcome{Result: Red, TimedOut: true, What: name + " timed out", Output: checks.Excerpt(result.Log.String())}
	case result.Reached != "":
		return Outcome{Result: Red, What: name + " failed at " + result.Reached, Output: checks.Excerpt(result.Log.String())}
	}
	return Outcome{Result: Red, What: name + " failed", Output: checks.Excerpt(result.Log.String())}
}
