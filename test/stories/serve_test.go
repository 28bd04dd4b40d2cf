package stories

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/server"
	"landbot/test/forgetest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestReadyLandsBehindTheHook(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.InstallHook()
		w.Serve()
		epic := w.OpenAs(world.Alice, w.Epic("wc-3", nil), forgetest.PullOptions{Title: "wc-3: [skip ci] closes #1"})
		if err := w.PressMerge(t, world.Bob, epic.Number); err == nil {
			t.Fatal("the merge button got past the hook")
		}
		w.Say(world.Alice, epic, "Done; the check passes.\r\n\r\n**"+epic.Line()+"**")
		merge := w.WantLanded(epic)
		w.WantReplies(epic, 1)
		w.Until("the status", func() bool { return w.Status(t, epic.SHA) == forge.Success })

		message := w.Server.Run("log", "-1", "--format=%B", string(merge))
		w.WantWords(message, fmt.Sprintf("(#%d)", epic.Number), "Landing-By: alice", "Landing-Pull: "+epic.URL)
		if strings.Contains(message, "[skip ci]") || strings.Contains(message, "closes #1") {
			t.Errorf("the title took effect:\n%s", message)
		}
		w.Start("direct")
		w.Work.Commit("direct", files{"src/direct": "x"})
		if out, err := w.Work.Try("push", "origin", "HEAD:main"); err == nil {
			t.Errorf("a direct push got past the hook: %s", out)
		}
		w.Verify()
		for _, secret := range w.Config().Secrets() {
			mirrorConfig, err := os.ReadFile(filepath.Join(w.DataDir(), "mirrors", "hub", strings.ToLower(w.Name)+".git", "config"))
			if err != nil || strings.Contains(w.Log()+string(mirrorConfig), secret) {
				t.Errorf("a secret is in the log or the mirror's config (%v)", err)
			}
		}
	})
}

func TestReadyCountsInABodyAndInAReview(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.Serve()
		inBody := w.Epic("wc-1", nil)
		w.OpenAs(world.Alice, inBody, forgetest.PullOptions{Body: "Work.\n\n" + inBody.Line()})
		inReview := w.Open(w.Epic("wc-2", nil))
		w.Review(t, world.Carol, inReview.Number, forge.Commented, inReview.Line())
		w.WantLanded(inBody)
		w.WantWords(w.Trailer(w.WantLanded(inReview), "Landing-By"), "carol")
	})
}

func TestSHA256RepositoryLands(t *testing.T) {
	w := onGitea(t, world.Options{SHA256: true})
	w.InstallHook()
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	if merge := w.WantLanded(epic); !merge.IsSHA256() {
		t.Errorf("the merge is %s", merge)
	}
	w.Verify()
}

func TestForksLandButNeverWithDanglingLFSPointers(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.InstallHook()
		fork := w.Fork(t, world.Alice)
		fromFork := func(id string, change files) *world.Epic {
			w.Start("claude/" + id)
			w.Work.Commit("work", change)
			epic := w.Record(id)
			w.Work.Run("push", "-q", fork, epic.Branch)
			return w.OpenAs(world.Alice, epic, forgetest.PullOptions{FromFork: true})
		}
		plain := fromFork("wc-1", files{"src/a": "x"})
		lfs := fromFork("wc-2", files{"src/big": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 9\n"})
		w.Serve()
		w.Ready(plain)
		w.Ready(lfs)
		w.WantLanded(plain)
		w.WantWords(w.WantRefused(lfs, "merge"), "LFS")
	})
}

func TestDeletedForkLandsFromThePullRef(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Start("claude/wc-3")
	w.Work.Commit("work", files{"src/a": "x"})
	epic := w.Record("wc-3")
	w.Work.Run("push", "-q", w.Fork(t, world.Alice), epic.Branch)
	w.OpenAs(world.Alice, epic, forgetest.PullOptions{FromFork: true})
	w.DeleteFork(t, world.Alice)
	w.Serve()
	w.Ready(epic)
	w.WantLanded(epic)
}

func TestOnlyTheAuthorOrALeadMaySayReady(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		w.Serve()
		epic := w.Open(w.Epic("wc-3", nil))
		for range 3 {
			w.Say(world.Stranger, epic, epic.Line())
		}
		comment := w.Say(world.Alice, epic, "Nearly there.")
		forgetest.NextSecond()
		w.EditComment(t, world.Bob, comment, epic.Line())
		w.Told(epic.Number, "edited by bob")
		w.Told(epic.Number, "edited by stranger")
		w.Settle()
		w.WantOut(epic)
		w.WantReplies(epic, 2)
		if status := w.Status(t, epic.SHA); status != "" {
			t.Errorf("a stranger's line set the status to %s", status)
		}
		w.Say(world.Carol, epic, epic.Line())
		w.WantLanded(epic)
	})
}

func TestTeamsAreRoles(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"workers": "[" + github.Team(t, "agents", world.Alice) + "]"}))
	w.Serve()
	member, outsider := w.Open(w.Epic("wc-1", nil)), w.OpenAs(world.Bob, w.Epic("wc-2", nil), forgetest.PullOptions{})
	w.Ready(member)
	w.Say(world.Bob, outsider, outsider.Line())
	w.WantLanded(member)
	w.WantRefused(outsider, "author")
}

func TestNearMissesGetOneReplyAndQuotesNone(t *testing.T) {
	w := onGitHub(t, world.Options{})
	w.Serve()
	epic, other := w.Open(w.Epic("wc-3", nil)), w.Open(w.Epic("wc-4", nil))
	for _, text := range []string{
		"> " + epic.Line(), "<!-- " + epic.Line() + " -->", "EPIC wc-3 READY <sha> <url>",
		"EPIC wc-3 READY " + epic.SHA.Short() + " pending", "I will write " + epic.Line() + " soon.",
		fmt.Sprintf("EPIC wc-3 READY %s %s", epic.SHA, other.URL),
	} {
		w.Say(world.Alice, epic, text)
	}
	w.Told(epic.Number, "not this pull request")
	w.Settle()
	w.WantOut(epic)
	w.WantReplies(epic, 3)
}

func TestNewestLineWinsAndWithdrawalsStay(t *testing.T) {
	onBoth(t, policy(world.YAML{"required_checks": "[ci/test]"}), func(t *testing.T, w *world.World) {
		w.Serve()
		epic := w.Open(w.Epic("wc-3", nil))
		w.Ready(epic)
		w.Hears(epic, "WAITING", "ci")
		w.Say(world.Bob, epic, "EPIC wc-3 CANCEL")
		w.Told(epic.Number, "changed nothing")
		w.Hears(epic, "WAITING", "ci")

		w.DeleteComment(t, world.Bob, w.Say(world.Alice, epic, "epic WC-3 cancel"))
		w.Hears(epic, "WITHDRAWN")
		w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
		w.Restart()
		w.WantOut(epic)

		w.Ready(epic)
		w.WantLanded(epic)
		w.WantReplies(epic, 3)
	})
}

func TestRequiredChecksAreKeyedByProducer(t *testing.T) {
	onBoth(t, policy(world.YAML{"required_checks": "[ci/test, {name: ci/lint, from: carol}]"}), func(t *testing.T, w *world.World) {
		twins, pinned := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", nil))
		w.SetCheck(t, world.Bob, twins.SHA, "ci/test", forge.Failure)
		w.SetCheck(t, world.Alice, twins.SHA, "ci/test", forge.Success)
		w.SetCheck(t, world.Bob, pinned.SHA, "ci/test", forge.Skipped)
		w.SetCheck(t, world.Alice, pinned.SHA, "ci/lint", forge.Success)
		w.Serve()
		w.Ready(twins)
		w.Ready(pinned)
		w.WantRefused(twins, "ci")
		w.WantWords(w.Hears(pinned, "WAITING", "ci"), "ci/test was skipped", "ci/lint from alice")
		w.SetCheck(t, world.Bob, pinned.SHA, "ci/test", forge.Success)
		w.SetCheck(t, world.Carol, pinned.SHA, "ci/lint", forge.Success)
		w.WantLanded(pinned)
		w.WantReplies(pinned, 1)
	})
}

func TestForgesOwnRulesAreEnforced(t *testing.T) {
	onBoth(t, world.Options{}, func(t *testing.T, w *world.World) {
		epic := w.Open(w.Epic("wc-3", nil))
		w.Protect(t, "main", 1, "ci/test")
		w.Serve()
		w.Review(t, world.Stranger, epic.Number, forge.Approved, "ship it")
		w.Review(t, world.Bob, epic.Number, forge.ChangesRequested, "no")
		w.Ready(epic)
		w.WantWords(w.Hears(epic, "WAITING", "ci", "review"), "by bob stands", "0 of the 1")
		w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
		w.Hears(epic, "WAITING", "review")
		w.Review(t, world.Bob, epic.Number, forge.Approved, "yes")
		w.WantLanded(epic)
	})
}

func TestEachBranchHasItsOwnLander(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"branches": `[main, "release/*"]`}))
	w.Work.Run("push", "-q", "origin", "main:release/1", "main:scratch")
	w.InstallHook()
	w.Serve()
	backport := w.OpenAs(world.Alice, w.Epic("wc-1", nil), forgetest.PullOptions{Base: "release/1"})
	astray := w.OpenAs(world.Alice, w.Epic("wc-2", nil), forgetest.PullOptions{Base: "scratch"})
	w.Ready(backport)
	w.Ready(astray)
	w.WantWords(w.Hears(backport, "LANDED"), "landed on release/1")
	w.WantWords(w.WantRefused(astray, "head"), "targets scratch, not main")
	w.WantOut(backport)
}

func TestObserveModeAnswersAndPushesNothing(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"mode": "observe", "gate": "{checks: [ci/test]}"}))
	w.Serve()
	good, bad := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", files{"vault/key": "x"}))
	refs := w.Server.Run("for-each-ref")
	w.Ready(good)
	w.Ready(bad)
	w.WantWords(w.Hears(good, "QUEUED"), "only observes")
	w.WantRefused(bad, "scope")
	if w.Server.Run("for-each-ref") != refs {
		t.Error("a ref moved")
	}
}

func TestUnrecordedCommitsAndTagsPauseTheRepository(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"on_unrecorded": "pause", "protected_tags": `["v*"]`}))
	w.Serve()
	w.Settle()
	direct := w.PushMain(files{"src/direct": "x"})
	if event := w.WantEvent(life.EventUnrecorded); event.Commit != direct {
		t.Errorf("the alert names %s, want %s", event.Commit, direct)
	}
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	w.Hears(epic, "QUEUED")
	w.Work.Run("push", "-q", "origin", string(epic.SHA)+":refs/tags/v1", string(direct)+":refs/tags/v0")
	w.Until("the tag's alert", func() bool { return len(w.Events(life.EventUnrecorded)) == 2 })
	w.WantWords(w.Events(life.EventUnrecorded)[1].Message, "tag v1")
	w.WantOut(epic)

	w.Run(0, "resume")
	w.WantLanded(epic)
}

func TestRenamedRepositoryKeepsItsQueue(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"required_checks": "[ci/test]"}))
	w.InstallHook()
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	w.Hears(epic, "WAITING", "ci")
	w.Rename(t, "renamed-"+filepath.Base(w.Name))
	w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success)
	w.WantLanded(epic)
	w.WantReplies(epic, 1)
}

func TestPublicPortRefusesBadWebhooksAndServesNothingElse(t *testing.T) {
	w := onGitHub(t, world.Options{NoWebhooks: true})
	w.Serve()
	for _, c := range []struct {
		method, path string
		body         io.Reader
		status       int
	}{
		{"POST", "/webhooks/hub", strings.NewReader("{}"), http.StatusUnauthorized},
		{"POST", "/webhooks/other", strings.NewReader("{}"), http.StatusNotFound},
		{"POST", "/webhooks/hub", bytes.NewReader(make([]byte, server.MaxWebhookBytes+1)), http.StatusRequestEntityTooLarge},
		{"GET", "/healthz", nil, http.StatusOK},
		{"GET", "/readyz", nil, http.StatusOK},
		{"GET", "/api/v1/status", nil, http.StatusNotFound},
		{"GET", "/metrics", nil, http.StatusNotFound},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, "http://"+w.Listen+c.path, c.body)
		testkit.Must(t, err)
		request.Header.Set("X-GitHub-Event", "issue_comment")
		request.Header.Set("Expect", "100-continue")
		response, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		testkit.Must(t, response.Body.Close())
		if response.StatusCode != c.status {
			t.Errorf("%s %s got %d, want %d", c.method, c.path, response.StatusCode, c.status)
		}
	}
}

func TestRuleForAProfileAsksForItsApprovals(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"rules": "[{profile: ops, paths: [ci/]}, {profile: backend, paths: [src/], required_approvals: 2}]"}))
	w.Serve()
	epic := w.Open(w.Epic("wc-3", nil))
	w.Ready(epic)
	w.Review(t, world.Bob, epic.Number, forge.Approved, "")
	w.Told(epic.Number, "has 1 of the 2 approving reviews")
	w.WantOut(epic)
	w.Review(t, world.Carol, epic.Number, forge.Approved, "")
	w.WantLanded(epic)
}
