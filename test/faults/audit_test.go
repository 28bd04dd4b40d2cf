//go:build linux

package faults

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"landbot/internal/git/object"
)

// audit ends the faults, lets landbot come to rest, and checks all that must hold after any scenario.
func (s *stage) audit(last *epic) {
	s.proxy.errorRate.Store(0)
	s.relay.calm()
	s.proxy.drain()
	// Only a poll can find this READY. So once it has landed, landbot has looked at all that was
	// said before, and has shown that it still works.
	s.relay.deaf.Store(true)
	s.Open(&last.Epic)
	s.ready(last)
	for _, e := range s.said {
		s.awaitRest(e)
	}
	s.await("every finding and question to be filed", func() bool { return !slices.Contains(slices.Collect(maps.Values(s.timesFiled())), 0) })
	s.await("the last candidate branch to go", func() bool { return s.Server.Run("for-each-ref", "refs/heads/landbot") == "" })
	for _, r := range s.replicas {
		if exit := r.end(syscall.SIGTERM); !exit.Success() {
			s.t.Errorf("%s did not stop cleanly: %s", r.name, exit)
		}
	}
	s.checkMainAndReplies()
	s.checkIssues()
	s.checkSecrets()
	s.Verify()
}

// checkMainAndReplies makes sure that main gained exactly the commits that the replies name.
func (s *stage) checkMainAndReplies() {
	commits := s.commitsOnMain()
	files := s.Files(s.Main())
	for _, e := range s.said {
		s.tally.add("READY " + strings.ToLower(string(e.state)))
		if slices.Contains(files, e.file()) != (e.state == landed) {
			s.t.Errorf("%s must end %s, and main's tree disagrees about %s", e.ID, e.state, e.file())
		}
		named := s.onlyReply(e).detail
		got := commits[e.SHA]
		delete(commits, e.SHA)
		want := map[state][]string{landed: {"merge"}, reverted: {"revert", "merge"}}[e.state]
		if !slices.EqualFunc(got, want, func(c commit, kind string) bool { return c.kind == kind }) || len(got) > 0 && got[0].id != named {
			s.t.Errorf("%s must end %s and its reply names %q, but main has %v for it", e.ID, e.state, named, got)
		}
	}
	if len(commits) > 0 {
		s.t.Errorf("main gained commits that no READY accounts for: %v", commits)
	}
}

type commit struct{ id, kind string }

// commitsOnMain lists main's own commits but its first, newest first, under the sha that each one
// merges or reverts.
func (s *stage) commitsOnMain() map[object.ID][]commit {
	commits := map[object.ID][]commit{}
	log := s.Server.Run("log", "--first-parent", "--min-parents=1", "--format=%H,%P,%(trailers:key=Landing-Ready,valueonly,separator=)", "refs/heads/main")
	for line := range strings.Lines(log) {
		fields := strings.Split(strings.TrimSpace(line), ",")
		sha, kind := fields[2], "revert"
		if _, merged, isMerge := strings.Cut(fields[1], " "); isMerge {
			sha, kind = merged, "merge"
		}
		commits[object.ID(sha)] = append(commits[object.ID(sha)], commit{fields[0], kind})
	}
	return commits
}

func (s *stage) onlyReply(e *epic) verdict {
	s.lastTold(e)
	replies := s.Replies(e.Number)
	if len(replies) != 1 {
		s.t.Fatalf("#%d has %d replies, want one: %q", e.Number, len(replies), replies)
	}
	told, _ := readVerdict(replies[0])
	if !e.endsWith(told) {
		s.t.Fatalf("%s must end %s %s, and its reply is:\n%s", e.ID, e.state, e.check, replies[0])
	}
	return told
}

// timesFiled counts, for each finding and question, the issues that quote it, open or closed.
func (s *stage) timesFiled() map[string]int {
	issues, times := s.Issues(s.t), map[string]int{}
	for _, e := range s.said {
		if !e.asks {
			continue
		}
		for _, text := range []string{e.finding(), e.question()} {
			times[text] = 0
			for _, issue := range issues {
				if strings.Contains(issue.Body.Body, text) {
					times[text]++
				}
			}
		}
	}
	return times
}

func (s *stage) checkIssues() {
	for text, times := range s.timesFiled() {
		s.tally.add("findings and questions filed")
		if times != 1 {
			s.t.Errorf("%q was filed %d times", text, times)
		}
	}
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
	secrets := append(s.proxy.credentialsSeen(), string(s.host.Config().WebhookSecret), "PRIVATE KEY")
	for where, text := range texts {
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }) {
			s.t.Errorf("%s holds a secret", where)
		}
	}
	if strings.Contains(texts["the log"], "panic") {
		s.t.Error("landbot panicked")
	}
}
