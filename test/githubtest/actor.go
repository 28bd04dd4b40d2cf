package githubtest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/forge"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

func (r *Repo) mustItem(tb testing.TB, number int) *item {
	tb.Helper()
	i := r.item(number)
	if i == nil {
		tb.Fatalf("%s has no #%d", r.name, number)
	}
	return i
}

func (r *Repo) mustPull(tb testing.TB, number int) *item {
	tb.Helper()
	i := r.mustItem(tb, number)
	if i.pull == nil {
		tb.Fatalf("%s#%d is no pull request", r.name, number)
	}
	return i
}

func (r *Repo) mustComment(tb testing.TB, id int64) *comment {
	tb.Helper()
	c := r.comment(id)
	if c == nil {
		tb.Fatalf("%s has no comment %d", r.name, id)
	}
	return c
}

// Fork shares the repository's objects, as GitHub's forks do.
func (r *Repo) Fork(tb testing.TB, user string) string {
	tb.Helper()
	return r.fork(tb, user).CloneURL(user)
}

func (r *Repo) fork(tb testing.TB, user string) *Repo {
	tb.Helper()
	defer r.server.lock()()
	fork := r.server.addRepo(user + "/" + path.Base(r.name))
	fork.parent, fork.moving, fork.refs = r, r.moving, maps.Clone(r.refs)
	r.forks[user] = fork
	config, err := os.ReadFile(filepath.Join(r.dir, "config"))
	testkit.Must(tb, err)
	testkit.Must(tb, fork.writeFile("config", string(config)))
	testkit.Must(tb, fork.writeFile("HEAD", "ref: refs/heads/main\n"))
	testkit.Must(tb, os.Mkdir(filepath.Join(fork.dir, "refs"), 0o755))
	testkit.Must(tb, os.Symlink(filepath.Join(r.dir, "objects"), filepath.Join(fork.dir, "objects")))
	for ref, id := range fork.refs {
		testkit.Must(tb, fork.writeFile(ref, string(id)+"\n"))
	}
	return fork
}

// DeleteFork leaves the fork's pull requests open, with no head repository.
func (r *Repo) DeleteFork(_ testing.TB, user string) {
	defer r.server.lock()()
	fork := r.forks[user]
	fork.deleted, fork.excluded = true, true
	delete(r.server.repos, strings.ToLower(fork.name))
	delete(r.forks, user)
}

// OpenPull starts no process, so thousands are cheap.
func (r *Repo) OpenPull(tb testing.TB, user string, options forgetest.PullOptions) (int, string) {
	tb.Helper()
	defer r.server.lock()()
	p := &pull{source: r, branch: options.Branch, base: cmp.Or(options.Base, "main"), draft: options.Draft}
	if options.FromFork {
		p.source = r.forks[user]
	}
	p.head = p.source.refs[branchRef(p.branch)]
	if p.head == "" || r.refs[branchRef(p.base)] == "" {
		tb.Fatalf("%s lacks branch %s or %s", r.name, p.branch, p.base)
	}
	i := r.open(user, cmp.Or(options.Title, options.Branch), options.Body, p)
	testkit.Must(tb, r.writePullRef(i))
	return i.number, r.itemURL(i)
}

// OpenIssue returns the issue's number.
func (r *Repo) OpenIssue(_ testing.TB, user, title, body string) int {
	defer r.server.lock()()
	return r.open(user, title, body, nil).number
}

// EditBody edits the body of an issue or pull request.
func (r *Repo) EditBody(tb testing.TB, user string, number int, body string) {
	tb.Helper()
	defer r.server.lock()()
	i := r.mustItem(tb, number)
	changes := changeOf("body", i.body)
	i.body = body
	r.changed(i, user, "edited", changes)
}

// ClosePull closes a pull request or an issue.
func (r *Repo) ClosePull(tb testing.TB, user string, number int) {
	tb.Helper()
	defer r.server.lock()()
	r.close(r.mustItem(tb, number), user)
}

// Retarget changes a pull request's base.
func (r *Repo) Retarget(tb testing.TB, user string, number int, base string) {
	tb.Helper()
	defer r.server.lock()()
	r.retarget(r.mustPull(tb, number), user, base)
}

// MakeDraft converts a pull request to a draft.
func (r *Repo) MakeDraft(tb testing.TB, user string, number int) {
	tb.Helper()
	defer r.server.lock()()
	i := r.mustPull(tb, number)
	i.pull.draft = true
	r.changed(i, user, "converted_to_draft", nil)
}

// MarkReady ends a draft.
func (r *Repo) MarkReady(tb testing.TB, user string, number int) {
	tb.Helper()
	defer r.server.lock()()
	i := r.mustPull(tb, number)
	i.pull.draft = false
	r.changed(i, user, "ready_for_review", nil)
}

// AskCopilot has Copilot open a draft from a branch that is there already, at the user's request.
func (r *Repo) AskCopilot(tb testing.TB, user, branch string) (int, string) {
	tb.Helper()
	number, url := r.OpenPull(tb, Copilot, forgetest.PullOptions{Branch: branch, Draft: true})
	defer r.server.lock()()
	r.item(number).events = []event{
		{kind: "assigned", by: Copilot, at: now()}, {kind: "assigned", by: user, at: now()}, {kind: "copilot_work_started", by: user, at: now()},
	}
	return number, url
}

// Comment returns the comment's id.
func (r *Repo) Comment(tb testing.TB, user string, number int, body string) int64 {
	tb.Helper()
	defer r.server.lock()()
	return r.addComment(r.mustItem(tb, number), user, body).id
}

// EditComment leaves the comment's author as it was.
func (r *Repo) EditComment(tb testing.TB, user string, id int64, body string) {
	tb.Helper()
	defer r.server.lock()()
	r.rewriteComment(r.mustComment(tb, id), user, body)
}

// DeleteComment deletes anyone's comment.
func (r *Repo) DeleteComment(tb testing.TB, user string, id int64) {
	tb.Helper()
	defer r.server.lock()()
	c := r.mustComment(tb, id)
	r.comments = slices.DeleteFunc(r.comments, func(other *comment) bool { return other == c })
	r.commentChanged(c, user, "deleted", nil)
}

// DeleteIssue leaves its number unused.
func (r *Repo) DeleteIssue(tb testing.TB, number int) {
	tb.Helper()
	defer r.server.lock()()
	i := r.mustItem(tb, number)
	if i.pull != nil {
		tb.Fatalf("GitHub cannot delete pull request %s#%d", r.name, number)
	}
	r.announceItem(i, Admin, "deleted", nil)
	i.deleted = true
	r.comments = where(r.comments, func(c *comment) bool { return c.on != i })
}

var reviewStates = map[forge.Verdict]string{forge.Approved: "APPROVED", forge.ChangesRequested: "CHANGES_REQUESTED", forge.Commented: "COMMENTED"}

// Review reviews the present head, or has Admin dismiss the user's latest verdict.
func (r *Repo) Review(tb testing.TB, user string, number int, verdict forge.Verdict, body string) {
	tb.Helper()
	defer r.server.lock()()
	i := r.mustPull(tb, number)
	if verdict != forge.Dismissed {
		v := &review{comment{r.newText(user, body), i}, reviewStates[verdict], i.pull.head}
		v.created = i.afterForcePushes(v.created)
		i.pull.reviews = append(i.pull.reviews, v)
		r.reviewChanged(v, user, "submitted", nil)
		return
	}
	for _, v := range slices.Backward(i.pull.reviews) {
		if v.author == user && (v.state == "APPROVED" || v.state == "CHANGES_REQUESTED") {
			v.state = "DISMISSED"
			r.reviewChanged(v, Admin, "dismissed", nil)
			return
		}
	}
	tb.Fatalf("%s has no review to dismiss", user)
}

// AddLabel first creates the label if the repository lacks it.
func (r *Repo) AddLabel(tb testing.TB, user string, number int, label string) {
	tb.Helper()
	defer r.server.lock()()
	r.label(r.mustItem(tb, number), user, label)
}

// PressMerge is refused by a ruleset that restricts updates, and by the repository's hooks.
func (r *Repo) PressMerge(tb testing.TB, user string, number int) error {
	tb.Helper()
	r.moving.Lock()
	defer r.moving.Unlock()
	p := r.Pull(tb, number)
	unlock := r.server.lock()
	restricted := slices.ContainsFunc(r.rulesOn(p.Base), func(rule fields) bool { return rule["type"] == "update" })
	mayWrite := r.isWriter(user)
	unlock()
	if !mayWrite || !p.Open || p.Draft || restricted {
		return errors.New("merging is blocked")
	}
	base := branchRef(p.Base)
	tree, err := r.git(user, "", "merge-tree", "--write-tree", base, string(p.Head))
	if err != nil {
		return err
	}
	merge, err := r.git(user, fmt.Sprintf("Merge pull request #%d\n", number), "commit-tree", tree, "-p", base, "-p", string(p.Head))
	if err != nil {
		return err
	}
	if _, err := r.git(user, "", "push", r.dir, merge+":"+base); err != nil {
		return err
	}
	return r.sync(user)
}
