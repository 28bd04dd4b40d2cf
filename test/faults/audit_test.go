//go:build linux

package faults

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/report"
)

// awaitOutcomes waits until each READY so far has been told an outcome, which must be the right one.
func (s *stage) awaitOutcomes() {
	s.t.Helper()
	for _, e := range s.said {
		s.await(fmt.Sprintf("the outcome of %s (#%d)", e.ID, e.Number), func() bool {
			told := s.proxy.replies(e.SHA)
			if slices.ContainsFunc(told, func(state life.State) bool { return !state.Open() && state != e.state }) {
				s.t.Fatalf("%s must end %s, and was told %v: %q", e.ID, e.state, told, s.Replies(e.Number))
			}
			return slices.Contains(told, e.state)
		})
	}
}

// audit ends the faults, lets landbot come to rest, and checks all that must hold after any scenario.
func (s *stage) audit() {
	s.proxy.errorRate.Store(0)
	s.relay.calm()
	polls := s.proxy.polls.Load()
	s.await("two more polls", func() bool { return s.proxy.polls.Load() >= polls+2 })
	s.proxy.drain()
	for _, e := range s.said {
		s.awaitRest(e)
	}
	s.await("the last candidate branch to go", func() bool { return s.Server.Run("for-each-ref", "refs/heads/landbot") == "" })
	for _, r := range s.replicas {
		if exit := r.end(syscall.SIGTERM); !exit.Success() {
			s.t.Errorf("%s did not stop cleanly: %s", r.name, exit)
		}
	}
	s.awaitOutcomes()
	s.checkMainAndReplies()
	s.checkSecrets()
	s.Verify()
}

var statuses = map[life.State]forge.CheckState{life.Landed: forge.Success, life.Refused: forge.Failure}

// awaitRest waits until Gitea shows the epic's outcome everywhere.
func (s *stage) awaitRest(e *epic) {
	s.await(fmt.Sprintf("the reply on #%d to stay %s", e.Number, e.state), func() bool {
		told := s.proxy.replies(e.SHA)
		return told[len(told)-1] == e.state
	})
	s.await(fmt.Sprintf("#%d to show as merged only if it landed", e.Number), func() bool {
		return s.Pull(s.t, e.Number).Merged == (e.fate == lands)
	})
	s.await(fmt.Sprintf("the status of #%d to say %s", e.Number, e.state), func() bool {
		status := s.Status(s.t, e.SHA)
		return status == statuses[e.state] || e.fate == cancelled && status == forge.Skipped
	})
}

func (s *stage) checkMainAndReplies() {
	merges, landed := map[object.ID][]object.ID{}, 0
	chain := strings.Split(s.Server.Run("rev-list", "--first-parent", "--parents", "refs/heads/main"), "\n")
	for _, line := range chain {
		if ids := strings.Fields(line); len(ids) == 3 {
			merges[object.ID(ids[2])] = append(merges[object.ID(ids[2])], object.ID(ids[0]))
		}
	}
	files := s.Files(s.Main())
	for _, e := range s.said {
		s.tally.add("READY " + strings.ToLower(string(e.state)))
		if slices.Contains(files, e.file()) != (e.fate == lands) {
			s.t.Errorf("%s must end %s, and main's tree disagrees about %s", e.ID, e.state, e.file())
		}
		var want []object.ID
		answer := s.onlyReply(e)
		if e.fate == lands {
			want, landed = []object.ID{answer.Merge}, landed+1
		}
		if !slices.Equal(merges[e.SHA], want) {
			s.t.Errorf("%s was merged by %v, want %v", e.ID, merges[e.SHA], want)
		}
	}
	if len(chain) != landed+1 {
		s.t.Errorf("main gained %d commits from %d landings", len(chain)-1, landed)
	}
}

func (s *stage) onlyReply(e *epic) life.Answer {
	replies := s.Replies(e.Number)
	if len(replies) != 1 {
		s.t.Fatalf("#%d has %d replies, want one: %q", e.Number, len(replies), replies)
	}
	marker, _ := report.ReadMarker(replies[0])
	if answer := marker.Answer; answer == nil || answer.State != e.state || e.refuser != "" && !checks.Only(e.refuser, answer.Findings) {
		s.t.Fatalf("%s must end %s %s, and its reply is:\n%s", e.ID, e.state, e.refuser, replies[0])
	}
	return *marker.Answer
}

func (s *stage) checkSecrets() {
	texts := map[string]string{"the log": s.logged()}
	for _, r := range s.replicas {
		if config, err := os.ReadFile(filepath.Join(r.mirror(), "config")); err == nil {
			texts["the mirror's config of "+r.name] = string(config)
		}
	}
	if len(texts) == 1 {
		s.t.Error("no replica has a mirror")
	}
	token := string(s.gitea.Config().Token)
	for where, text := range texts {
		for _, secret := range []string{token, base64.StdEncoding.EncodeToString([]byte("landbot:" + token)), string(s.gitea.Config().WebhookSecret)} {
			if strings.Contains(text, secret) {
				s.t.Errorf("%s holds a secret", where)
			}
		}
	}
	if strings.Contains(texts["the log"], "panic") {
		s.t.Error("landbot panicked")
	}
}
