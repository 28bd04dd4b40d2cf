//go:build linux

package faults

import (
	"slices"
	"strings"
	"sync"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/test/world"
)

const (
	gateCheck  = "ci/test"
	watchCheck = "ci/main"
)

// judge fails a check on a tree with the work of any epic whose fate it is to break it.
func judge(check string, files []string) forge.CheckState {
	breaker := map[string]fate{gateCheck: breaksGate, watchCheck: breaksMain}[check]
	breaks := func(file string) bool { return strings.HasPrefix(file, strings.TrimSuffix(breaker.path, "ID")) }
	if slices.ContainsFunc(files, breaks) {
		return forge.Failure
	}
	return forge.Success
}

// ci is the repository's CI. Like a real one, it runs for every push to main or to a candidate's
// branch, even of a commit or tree that it has seen before.
type ci struct {
	stage  *stage
	checks []string

	mu       sync.Mutex
	tips     []string // "<ref> <commit>", as of the last push
	heldFor  struct{ check, file string }
	held     []func()
	underWay sync.WaitGroup
}

func (s *stage) startCI(sc scenario) {
	s.ci = &ci{stage: s}
	if sc.gate == checksGate {
		s.ci.checks = append(s.ci.checks, gateCheck)
	}
	if sc.watch {
		s.ci.checks = append(s.ci.checks, watchCheck)
	}
	s.t.Cleanup(s.ci.underWay.Wait)
	s.ci.notice()
}

// notice starts the runs for the branches that have moved.
func (c *ci) notice() {
	if len(c.checks) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.tips
	c.tips = strings.Split(c.stage.Server.Run("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads/main", "refs/heads/landbot"), "\n")
	for _, tip := range c.tips {
		if !slices.Contains(before, tip) {
			ref, commit, _ := strings.Cut(tip, " ")
			c.run(ref, object.ID(commit))
		}
	}
}

func (c *ci) run(ref string, commit object.ID) {
	files := c.stage.Files(commit)
	for _, check := range c.checks {
		result := judge(check, files)
		answer := func() {
			c.stage.SetCheck(c.stage.t, world.Bob, commit, check, result)
			note(c.stage.log, "CI: %s is %s on %s at %s", check, result, ref, commit)
		}
		switch {
		case check == gateCheck && ref == "refs/heads/main": // nobody waits for this one
		case check == c.heldFor.check && slices.Contains(files, c.heldFor.file):
			c.held = append(c.held, answer)
		default:
			c.underWay.Go(answer)
		}
	}
}

// hold keeps back one check's answers for every tree with the epic's work, until they are released.
func (c *ci) hold(check string, e *epic) (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heldFor.check, c.heldFor.file = check, e.file()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, answer := range c.held {
			c.underWay.Go(answer)
		}
		c.heldFor.check, c.held = "", nil
	}
}

// holding reports whether an answer is being kept back.
func (c *ci) holding() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.held) > 0
}
