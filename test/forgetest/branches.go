package forgetest

import (
	"errors"
	"slices"

	"landbot/internal/forge"
	"landbot/test/testkit"
)

// stack retargets a pull request that stood on another's branch, and lands it.
func stack(s *scene) {
	s.push("lower", "other")
	s.git.Run("checkout", "-q", "-b", "upper", "lower")
	head := s.git.Commit("upper", testkit.Files{"upper.txt": "x"})
	s.git.Run("push", "-q", s.hosted.CloneURL(Alice), "upper")
	upper, _ := s.hosted.OpenPull(s, Alice, PullOptions{Branch: "upper", Base: "lower", Title: "Upper", Body: "why"})
	twin, _ := s.hosted.OpenPull(s, Alice, PullOptions{Branch: "upper", Base: "other"})
	s.hosted.AddLabel(s, Carol, upper, "urgent")
	s.hosted.Review(s, Bob, upper, forge.Approved, "good")

	since := NextSecond()
	testkit.Must(s, s.repo.Retarget(s.ctx, upper, "main"))
	changed := must(s.repo.PullsSince(s.ctx, since))(s)
	if !slices.ContainsFunc(changed, func(p forge.Pull) bool {
		return p.Number == upper && p.Base == "main" && p.Head == head && p.Title == "Upper" && p.Body.Body == "why" && len(p.Labels) == 1
	}) {
		s.Errorf("a poll after the retarget: %+v", changed)
	}
	review := must(s.repo.Reviews(s.ctx, upper))(s)[0]
	if review.Verdict != forge.Approved || review.Commit != head {
		s.Errorf("the approval after the retarget: %+v", review)
	}
	wantError(s, "retargeting again", s.repo.Retarget(s.ctx, upper, "main"), nil)
	wantError(s, "a missing base", s.repo.Retarget(s.ctx, upper, "missing"), forge.ErrNotFound)
	wantError(s, "a missing pull request", s.repo.Retarget(s.ctx, 99, "main"), forge.ErrNotFound)
	wantError(s, "a twin", s.repo.Retarget(s.ctx, twin, "main"), forge.ErrPullExists)
	s.hosted.ClosePull(s, Alice, twin)
	wantError(s, "a closed pull request", s.repo.Retarget(s.ctx, twin, "lower"), forge.ErrNotOpen)

	s.git.Run("checkout", "-q", "main")
	s.git.Run("merge", "-q", "--no-ff", "-m", "Merge", "upper")
	s.git.Run("push", "-q", s.remote(), "main")
	Eventually(s, "the pull request to be marked", func() bool {
		err := s.repo.MarkMerged(s.ctx, upper, s.git.ID("main"))
		if !errors.Is(err, forge.ErrNotMerged) {
			testkit.Must(s, err)
		}
		return err == nil
	})
	wantError(s, "a merged pull request", s.repo.Retarget(s.ctx, upper, "other"), forge.ErrNotOpen)
}
