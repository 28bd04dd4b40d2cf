package forgetest

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"landbot/internal/forge"
	"landbot/test/testkit"
)

func pullNumbers(pulls []forge.Pull) []int {
	return slices.Sorted(slices.Values(each(pulls, func(p forge.Pull) int { return p.Number })))
}

func pulls(s *scene) {
	heads := s.push("claude/one", "two", "next")
	one, link := s.hosted.OpenPull(s, Alice, PullOptions{Branch: "claude/one", Title: "One <b>", Body: "first"})
	two := s.open("two", "")
	got := must(s.repo.Pull(s.ctx, one))(s)
	equal(s, "body", undated(got.Body), forge.Text{Kind: forge.TextBody, ID: int64(one), Number: one, OnPull: true,
		Author: Alice, AuthorID: s.id(Alice), Editor: got.Body.Editor, EditorID: got.Body.EditorID, Body: "first", URL: link})
	equal(s, "an editor has an id", got.Body.EditorID == s.id(Alice), got.Body.Editor == Alice)
	got.Body, got.Updated, got.Labels = forge.Text{}, time.Time{}, append([]string(nil), got.Labels...)
	equal(s, "pull request", got, forge.Pull{RepoID: s.hosted.ID(s), Number: one, URL: link, Title: "One <b>",
		Author: Alice, AuthorID: s.id(Alice), Open: true, Base: "main", Branch: "claude/one", Head: heads["claude/one"]})
	equal(s, "open", pullNumbers(must(s.repo.OpenPulls(s.ctx))(s)), []int{one, two})

	// A poll must see each of these, and only on the pull request that it happened to.
	for _, change := range []struct {
		name  string
		do    func()
		shows func(forge.Pull) bool
	}{
		{"another's edit", func() { s.hosted.EditBody(s, Bob, one, "second") },
			func(p forge.Pull) bool { return p.Body.Body == "second" && p.Body.Editor != Alice }},
		{"a label", func() { s.hosted.AddLabel(s, Carol, one, "urgent") },
			func(p forge.Pull) bool { return slices.Equal(p.Labels, []string{"urgent"}) }},
		{"a review", func() { s.hosted.Review(s, Bob, one, forge.Approved, "fine") }, func(forge.Pull) bool { return true }},
		{"a new base", func() { s.hosted.Retarget(s, Alice, one, "next") }, func(p forge.Pull) bool { return p.Base == "next" }},
		{"a draft", func() { s.hosted.MakeDraft(s, Alice, one) }, func(p forge.Pull) bool { return p.Draft }},
		{"a push", func() {
			s.git.Run("checkout", "-q", "claude/one")
			heads["claude/one"] = s.git.Commit("more", nil)
			s.git.Run("push", "-q", s.hosted.CloneURL(Alice), "claude/one")
		}, func(p forge.Pull) bool { return p.Head == heads["claude/one"] }},
		{"closing", func() { testkit.Must(s, s.repo.Close(s.ctx, one)) }, func(p forge.Pull) bool { return !p.Open && !p.Merged }},
	} {
		since := NextSecond().In(time.FixedZone("west", -7*3600))
		change.do()
		Eventually(s, "a poll to show "+change.name, func() bool {
			changed := must(s.repo.PullsSince(s.ctx, since))(s)
			return len(changed) == 1 && changed[0].Number == one && change.shows(changed[0])
		})
	}
	testkit.Must(s, s.repo.Close(s.ctx, one))
	equal(s, "open after closing one", pullNumbers(must(s.repo.OpenPulls(s.ctx))(s)), []int{two})
	equal(s, "updated at or after", pullNumbers(must(s.repo.PullsSince(s.ctx, s.hosted.Pull(s, two).Updated))(s)), []int{one, two})
	equal(s, "who labelled", must(s.repo.Labeler(s.ctx, one, "urgent"))(s), forge.Account{Login: Carol, ID: s.id(Carol)})
}

func forks(s *scene) {
	s.push()
	fork := s.hosted.Fork(s, Stranger)
	s.git.Run("checkout", "-q", "-b", "fix")
	head := s.git.Commit("fix", testkit.Files{"fix": "x"})
	s.git.Run("push", "-q", fork, "fix")
	number, _ := s.hosted.OpenPull(s, Stranger, PullOptions{Branch: "fix", Title: "Fix", FromFork: true, Draft: true})
	look := func(when string) {
		for _, pull := range append(must(s.repo.PullsSince(s.ctx, time.Time{}))(s), must(s.repo.Pull(s.ctx, number))(s)) {
			if !pull.Fork || !pull.Draft || pull.Head != head || pull.Author != Stranger {
				s.Errorf("%s: %+v", when, pull)
			}
		}
		if refs := s.git.Run("ls-remote", s.remote(), fmt.Sprintf("refs/pull/%d/head", number)); !strings.HasPrefix(refs, string(head)) {
			s.Errorf("%s, the pull ref is %q", when, refs)
		}
	}
	look("from a fork")
	s.hosted.DeleteFork(s, Stranger)
	look("from a deleted fork")
}

// remote is landbot's own git URL, with its credentials put in.
func (s *scene) remote() string {
	remote := must(s.repo.Remote(s.ctx))(s)
	location := must(url.Parse(remote.URL))(s)
	if location.User != nil {
		s.Error("the remote's URL holds credentials")
	}
	location.User = url.UserPassword(remote.User, remote.Password)
	return location.String()
}

func merging(s *scene) {
	s.push("lands", "closed")
	lands, closed := s.open("lands", ""), s.open("closed", "")
	s.hosted.ClosePull(s, Alice, closed)
	s.hosted.Protect(s, "main", 2, "ci/test", forge.StatusName)
	protection := must(s.repo.Protection(s.ctx, "main"))(s)
	for i := range protection.Checks {
		protection.Checks[i].Skippable = false // each forge's own tests say when a skip passes
	}
	equal(s, "protection", protection, forge.Protection{Approvals: 2, Checks: []forge.RequiredCheck{{Name: "ci/test"}}})
	equal(s, "approvals on another branch", must(s.repo.Protection(s.ctx, "lands"))(s).Approvals, 0)

	equal(s, "protected", []bool{must(s.repo.IsProtected(s.ctx, "main"))(s), must(s.repo.IsProtected(s.ctx, "lands"))(s)}, []bool{true, false})
	_, err := s.repo.IsProtected(s.ctx, "claude/missing")
	wantError(s, "a missing branch", err, forge.ErrNotFound)
	must(s.repo.Repository(s.ctx))(s)
	equal(s, "settings", must(s.repo.Settings(s.ctx))(s), forge.Settings{DefaultBranch: "main"})
	s.hosted.DeleteMergedBranches(s, true)
	equal(s, "changed settings", must(s.repo.Settings(s.ctx))(s), forge.Settings{DefaultBranch: "main", DeleteMerged: true})

	s.git.Run("checkout", "-q", "main")
	s.git.Run("merge", "-q", "--no-ff", "-m", "Merge", "lands")
	merge := s.git.ID("HEAD")
	if err := s.repo.MarkMerged(s.ctx, lands, merge); err == nil || errors.Is(err, forge.ErrClosed) || s.hosted.Pull(s, lands).Merged {
		s.Fatalf("marking before the push: %v", err)
	}
	s.git.Run("push", "-q", s.remote(), "main")
	Eventually(s, "the pull request to be marked", func() bool {
		err := s.repo.MarkMerged(s.ctx, lands, merge)
		if !errors.Is(err, forge.ErrNotMerged) {
			testkit.Must(s, err)
		}
		return err == nil
	})
	for _, pull := range []forge.Pull{s.hosted.Pull(s, lands), must(s.repo.Pull(s.ctx, lands))(s)} {
		if !pull.Merged || pull.Open {
			s.Errorf("after marking: %+v", pull)
		}
	}
	for _, pull := range must(s.repo.PullsSince(s.ctx, time.Time{}))(s) {
		equal(s, "merged, in a list", pull.Merged, pull.Number == lands)
	}
	wantError(s, "marking again", s.repo.MarkMerged(s.ctx, lands, merge), nil)
	wantError(s, "closing what is merged", s.repo.Close(s.ctx, lands), nil)
	wantError(s, "marking a closed pull request", s.repo.MarkMerged(s.ctx, closed, merge), forge.ErrClosed)
}

func reviews(s *scene) {
	first := s.push("work")["work"]
	number := s.open("work", "")
	equal(s, "reviews at first", len(must(s.repo.Reviews(s.ctx, number))(s)), 0)
	s.hosted.Review(s, Bob, number, forge.Approved, "good")
	s.hosted.Review(s, Stranger, number, forge.ChangesRequested, "no")
	s.hosted.Review(s, Dave, number, forge.ChangesRequested, "wait")
	s.hosted.Review(s, Dave, number, forge.Dismissed, "settled")
	second := s.git.Commit("more", testkit.Files{"more": "x"})
	s.git.Run("push", "-q", s.hosted.CloneURL(Alice), "work")
	Eventually(s, "the push to reach the pull request", func() bool {
		return strings.HasPrefix(s.git.Run("ls-remote", s.hosted.GitDir(), fmt.Sprintf("refs/pull/%d/head", number)), string(second))
	})
	s.hosted.Review(s, Carol, number, forge.ChangesRequested, "not yet")
	s.hosted.Review(s, Carol, number, forge.Commented, "still")

	got := each(must(s.repo.Reviews(s.ctx, number))(s), func(r forge.Review) string {
		if t := r.Text; t.Kind != forge.TextReview || t.ID == 0 || t.Number != number || !t.OnPull || t.URL == "" || t.Created.IsZero() {
			s.Errorf("review text: %+v", t)
		}
		counts := r.Writer && (r.Verdict == forge.Approved || r.Verdict == forge.ChangesRequested)
		return fmt.Sprintf("%s %s %q %s %t", r.Text.Author, r.Verdict, r.Text.Body, r.Commit, counts)
	})
	equal(s, "reviews", got, []string{
		fmt.Sprintf(`bob approved "good" %s true`, first),
		fmt.Sprintf(`stranger changes-requested "no" %s false`, first),
		fmt.Sprintf(`dave dismissed "wait" %s false`, first),
		fmt.Sprintf(`carol changes-requested "not yet" %s true`, second),
		fmt.Sprintf(`carol commented "still" %s false`, second),
	})
	equal(s, "reviews among the comments", len(must(s.repo.Comments(s.ctx, number))(s)), 0)

	s.hosted.Review(s, Stranger, number, forge.Approved, "yes")
	all := must(s.repo.Reviews(s.ctx, number))(s)
	if last := all[len(all)-1]; last.Verdict != forge.Approved || last.Writer {
		s.Errorf("a stranger's approval: %+v", last)
	}
}

func checks(s *scene) {
	heads := s.push("work")
	head := heads["work"]
	s.open("work", "")
	// The red twin comes first, so that neither "latest per name" nor the last page holds it.
	s.hosted.SetCheck(s, Bob, head, "twin", forge.Failure)
	s.hosted.SetCheck(s, Carol, head, "twin", forge.Success)
	s.hosted.SetCheck(s, Bob, head, "rerun", forge.Failure)
	s.hosted.SetCheck(s, Bob, head, "rerun", forge.Pending)
	want := map[string]forge.CheckState{"bob twin": forge.Failure, "carol twin": forge.Success, "bob rerun": forge.Pending}
	states := []forge.CheckState{forge.Success, forge.Failure, forge.Pending, forge.Skipped, forge.Errored}
	for i := range manyItems {
		name, state := fmt.Sprint("ci/", i), states[i%len(states)]
		s.hosted.SetCheck(s, Bob, head, name, state)
		want["bob "+name] = state
	}
	got := map[string]forge.CheckState{}
	all := must(s.repo.Checks(s.ctx, head))(s)
	for _, check := range all {
		got[check.From+" "+check.Name] = check.State
	}
	equal(s, "checks", got, want)
	equal(s, "number of checks", len(all), len(want))
	equal(s, "checks on another commit", len(must(s.repo.Checks(s.ctx, heads["main"]))(s)), 0)

	for _, state := range []forge.CheckState{forge.Pending, forge.Failure, forge.Skipped, forge.Success} {
		testkit.Must(s, s.repo.SetStatus(s.ctx, heads["main"], forge.Status{
			State: state, Title: strings.Repeat("é", 2000), Summary: strings.Repeat("ü", 70000), URL: "https://example.invalid/1",
			Annotations: slices.Repeat([]forge.Annotation{{Path: "README", Title: "scope", Message: "outside"}}, 60),
		}))
		equal(s, "landbot's status", s.hosted.Status(s, heads["main"]), state)
	}
}
