package github_test

import (
	"net/http"
	"testing"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func reviewed[T any](t *testing.T, s *scene, number int, part func(forge.Review) T) []T {
	t.Helper()
	var parts []T
	for _, review := range must(s.repo.Reviews(t.Context(), number))(t) {
		parts = append(parts, part(review))
	}
	return parts
}

func TestAnAppsReviewIsMarkedAsSuch(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	for _, user := range []string{"helper[bot]", githubtest.Copilot, bob} {
		s.hosted.Review(t, user, 1, forge.ChangesRequested, "")
	}
	equal(t, "Apps", reviewed(t, s, 1, func(r forge.Review) bool { return r.App }), []bool{true, true, false})
}

func TestWhoeverAskedCopilotIsMarked(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	number, _ := s.hosted.AskCopilot(t, bob, "work")
	for _, pull := range []int{1, number} {
		s.hosted.Review(t, bob, pull, forge.Approved, "")
		s.hosted.Review(t, forgetest.Carol, pull, forge.Approved, "")
	}
	requester := func(r forge.Review) bool { return r.Requester }
	equal(t, "on a person's pull request", reviewed(t, s, 1, requester), []bool{false, false})
	s.hosted.Fail(githubtest.Fault{Path: "/events", Status: http.StatusBadGateway})
	wantOutage(t, failure(s.repo.Reviews(t.Context(), number)), "502")
	equal(t, "on Copilot's", reviewed(t, s, number, requester), []bool{true, false})
	equal(t, "its account", must(s.forge.Account(t.Context(), "copilot"))(t), s.hosted.Pull(t, number).OpenedBy())
}

func TestAnApprovalDoesNotFollowAForcePush(t *testing.T) {
	s := newScene(t, githubtest.Options{})
	commit := func(r forge.Review) object.ID { return r.Commit }
	s.hosted.Review(t, bob, 1, forge.Approved, "")
	equal(t, "at first", reviewed(t, s, 1, commit), []object.ID{s.head})

	server := testkit.GitAt(t, s.hosted.GitDir())
	reworded := object.ID(server.Run("commit-tree", "-m", "The same patch", "-p", "main", "work^{tree}"))
	server.Run("update-ref", "refs/heads/work", string(reworded))
	s.hosted.Sync(t, alice)
	s.hosted.Review(t, forgetest.Carol, 1, forge.Approved, "")
	equal(t, "after the push", reviewed(t, s, 1, commit), []object.ID{s.head, reworded})
	s.connect(t, nil)
	equal(t, "after a restart", reviewed(t, s, 1, commit), []object.ID{"", reworded})
}
