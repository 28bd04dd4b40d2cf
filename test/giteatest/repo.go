package giteatest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// Repo implements forgetest.HostedRepo.
type Repo struct {
	server   *Server
	owner    string
	name     atomic.Pointer[string]
	forkName string
	format   string      // of its object ids
	dropping atomic.Bool // its webhooks
}

// Call is Server.Call with a path that follows the repository's.
func (r *Repo) Call(tb testing.TB, user, method, path string, body JSON, reply any) {
	tb.Helper()
	r.server.Call(tb, user, method, "/repos/"+r.Name()+path, body, reply)
}

// postPatiently repeats a request while Gitea has not yet caught up with a push.
func (r *Repo) postPatiently(user, path string, body JSON, reply any, lagging func(*APIError) bool) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		err := r.server.Try(user, "POST", "/repos/"+r.Name()+path, body, reply)
		if refusal, ok := errors.AsType[*APIError](err); !ok || !lagging(refusal) || time.Now().After(deadline) {
			return err
		}
	}
}

// AwaitFirstPush implements forgetest.HostedRepo.
func (r *Repo) AwaitFirstPush(tb testing.TB) {
	tb.Helper()
	forgetest.Eventually(tb, "Gitea to see the first push", func() bool {
		var repo sdk.Repository
		r.Call(tb, Admin, "GET", "", nil, &repo)
		return !repo.Empty
	})
}

// Name implements forgetest.HostedRepo.
func (r *Repo) Name() string { return r.owner + "/" + *r.name.Load() }

// GitDir implements forgetest.HostedRepo.
func (r *Repo) GitDir() string {
	return filepath.Join(r.server.dir, "repos", strings.ToLower(r.Name())+".git")
}

// CloneURL implements forgetest.HostedRepo.
func (r *Repo) CloneURL(user string) string { return r.server.cloneURL(user, r.Name()) }

func (s *Server) cloneURL(user, repo string) string {
	return fmt.Sprintf("http://%s:%s@%s/%s.git", user, cmp.Or(s.tokens[user], s.password), strings.TrimPrefix(s.URL, "http://"), repo)
}

// Protect implements forgetest.HostedRepo.
func (r *Repo) Protect(tb testing.TB, branch string, approvals int, checks ...string) {
	tb.Helper()
	r.Call(tb, Admin, "POST", "/branch_protections", JSON{
		"rule_name": branch, "required_approvals": approvals,
		"enable_push": true, "enable_push_whitelist": true, "push_whitelist_usernames": []string{Bot},
		"enable_status_check": len(checks) > 0, "status_check_contexts": checks,
	}, nil)
}

// Rename implements forgetest.HostedRepo.
func (r *Repo) Rename(tb testing.TB, newName string) {
	tb.Helper()
	r.Call(tb, Admin, "PATCH", "", JSON{"name": newName}, nil)
	r.name.Store(&newName)
}

// Fork implements forgetest.Actor.
func (r *Repo) Fork(tb testing.TB, user string) string {
	tb.Helper()
	r.AwaitFirstPush(tb)
	r.Call(tb, user, "POST", "/forks", JSON{"name": r.forkName}, nil)
	return r.server.cloneURL(user, user+"/"+r.forkName)
}

// DeleteFork implements forgetest.Actor.
func (r *Repo) DeleteFork(tb testing.TB, user string) {
	tb.Helper()
	r.server.Call(tb, user, "DELETE", "/repos/"+user+"/"+r.forkName, nil, nil)
}

// OpenPull implements forgetest.Actor.
func (r *Repo) OpenPull(tb testing.TB, user string, options forgetest.PullOptions) (int, string) {
	tb.Helper()
	head, title := options.Branch, cmp.Or(options.Title, options.Branch)
	if options.FromFork {
		head = user + ":" + head
	}
	if options.Draft {
		title = "WIP: " + title
	}
	var pull sdk.PullRequest
	body := JSON{"head": head, "base": cmp.Or(options.Base, "main"), "title": title, "body": options.Body}
	testkit.Must(tb, r.postPatiently(user, "/pulls", body, &pull, func(e *APIError) bool { return e.Status == http.StatusNotFound }))
	return int(pull.Index), pull.HTMLURL
}

// OpenIssue implements forgetest.Actor.
func (r *Repo) OpenIssue(tb testing.TB, user, title, body string) int {
	tb.Helper()
	var issue sdk.Issue
	r.Call(tb, user, "POST", "/issues", JSON{"title": title, "body": body}, &issue)
	return int(issue.Index)
}

// EditBody implements forgetest.Actor.
func (r *Repo) EditBody(tb testing.TB, user string, number int, body string) {
	tb.Helper()
	r.Call(tb, user, "PATCH", fmt.Sprint("/issues/", number), JSON{"body": body}, nil)
}

// ClosePull implements forgetest.Actor.
func (r *Repo) ClosePull(tb testing.TB, user string, number int) {
	tb.Helper()
	r.Call(tb, user, "PATCH", fmt.Sprint("/issues/", number), JSON{"state": "closed"}, nil)
}

// Retarget implements forgetest.Actor.
func (r *Repo) Retarget(tb testing.TB, user string, number int, base string) {
	tb.Helper()
	r.Call(tb, user, "PATCH", fmt.Sprint("/pulls/", number), JSON{"base": base}, nil)
}

// MakeDraft implements forgetest.Actor.
func (r *Repo) MakeDraft(tb testing.TB, user string, number int) {
	tb.Helper()
	r.Call(tb, user, "PATCH", fmt.Sprint("/pulls/", number), JSON{"title": "WIP: " + r.Pull(tb, number).Title}, nil)
}

// Comment implements forgetest.Actor.
func (r *Repo) Comment(tb testing.TB, user string, number int, body string) int64 {
	tb.Helper()
	var comment sdk.Comment
	r.Call(tb, user, "POST", fmt.Sprintf("/issues/%d/comments", number), JSON{"body": body}, &comment)
	return comment.ID
}

// EditComment implements forgetest.Actor.
func (r *Repo) EditComment(tb testing.TB, user string, id int64, body string) {
	tb.Helper()
	r.Call(tb, user, "PATCH", fmt.Sprint("/issues/comments/", id), JSON{"body": body}, nil)
}

// DeleteComment implements forgetest.Actor.
func (r *Repo) DeleteComment(tb testing.TB, user string, id int64) {
	tb.Helper()
	r.Call(tb, user, "DELETE", fmt.Sprint("/issues/comments/", id), nil, nil)
}

// Review implements forgetest.Actor.
func (r *Repo) Review(tb testing.TB, user string, number int, verdict forge.Verdict, body string) {
	tb.Helper()
	path := fmt.Sprintf("/pulls/%d/reviews", number)
	if verdict != forge.Dismissed {
		events := map[forge.Verdict]string{forge.Approved: "APPROVED", forge.ChangesRequested: "REQUEST_CHANGES", forge.Commented: "COMMENT"}
		r.Call(tb, user, "POST", path, JSON{"event": events[verdict], "body": body}, nil)
		return
	}
	var reviews []sdk.PullReview
	r.Call(tb, Admin, "GET", path+"?limit=50", nil, &reviews)
	for _, review := range slices.Backward(reviews) {
		decides := review.State == sdk.ReviewStateApproved || review.State == sdk.ReviewStateRequestChanges
		if decides && review.Reviewer.UserName == user {
			r.Call(tb, Admin, "POST", fmt.Sprintf("%s/%d/dismissals", path, review.ID), JSON{"message": body}, nil)
			return
		}
	}
	tb.Fatalf("%s has no review of #%d to dismiss", user, number)
}

var statusNames = map[forge.CheckState]string{
	forge.Pending: "pending", forge.Success: "success", forge.Failure: "failure", forge.Skipped: "warning", forge.Errored: "error",
}

// SetCheck implements forgetest.Actor.
func (r *Repo) SetCheck(tb testing.TB, user string, commit object.ID, name string, state forge.CheckState) {
	tb.Helper()
	r.Call(tb, user, "POST", "/statuses/"+string(commit),
		JSON{"context": name, "state": statusNames[state], "target_url": "https://ci.example.invalid/" + commit.Short()}, nil)
}

// AddLabel implements forgetest.Actor.
func (r *Repo) AddLabel(tb testing.TB, user string, number int, label string) {
	tb.Helper()
	var labels []sdk.Label
	r.Call(tb, user, "GET", "/labels?limit=50", nil, &labels)
	if !slices.ContainsFunc(labels, func(l sdk.Label) bool { return l.Name == label }) {
		r.Call(tb, Admin, "POST", "/labels", JSON{"name": label, "color": "#cccccc"}, nil)
	}
	r.Call(tb, user, "POST", fmt.Sprintf("/issues/%d/labels", number), JSON{"labels": []string{label}}, nil)
}

// PressMerge implements forgetest.Actor.
func (r *Repo) PressMerge(_ testing.TB, user string, number int) error {
	return r.postPatiently(user, fmt.Sprintf("/pulls/%d/merge", number), JSON{"Do": "merge"}, nil,
		func(e *APIError) bool { return strings.Contains(e.Message, "try again later") })
}
