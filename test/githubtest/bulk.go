package githubtest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// Commit is one commit for Import.
type Commit struct {
	Branch string
	From   string // the branch at which a new Branch starts; default: it has no parent
	Files  testkit.Files
}

// Import makes any number of commits in two processes, past the hooks, and returns their ids.
func (r *Repo) Import(tb testing.TB, user string, commits ...Commit) []object.ID {
	tb.Helper()
	r.moving.Lock()
	defer r.moving.Unlock()
	tips := map[string]string{}
	for ref, id := range r.refs { // changed only under r.moving
		tips[ref] = string(id)
	}
	var script strings.Builder
	for n, commit := range commits {
		ref, mark := branchRef(commit.Branch), fmt.Sprintf(":%d", n+1)
		fmt.Fprintf(&script, "commit %s\nmark %s\ncommitter %s <user@example.invalid> %d +0000\ndata %d\n%s\n",
			ref, mark, user, time.Now().Unix(), len(commit.Branch), commit.Branch)
		for _, parent := range []string{tips[ref], tips[branchRef(commit.From)]} {
			if parent != "" {
				fmt.Fprintf(&script, "from %s\n", parent)
				break
			}
		}
		for _, name := range slices.Sorted(maps.Keys(commit.Files)) {
			if content := commit.Files[name]; content == testkit.Deleted {
				fmt.Fprintf(&script, "D %s\n", strconv.Quote(name))
			} else {
				fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", strconv.Quote(name), len(content), content)
			}
		}
		fmt.Fprintf(&script, "\nget-mark %s\n", mark)
		tips[ref] = mark
	}
	printed, err := r.git(user, script.String(), "fast-import", "--quiet")
	testkit.Must(tb, err)
	testkit.Must(tb, r.sync(user))
	var ids []object.ID
	for id := range strings.FieldsSeq(printed) {
		ids = append(ids, object.ID(id))
	}
	return ids
}

// NewRepos makes repositories of forgetest.Org that all hold the same commits. It starts processes
// only for the first.
func (s *Server) NewRepos(tb testing.TB, count int, commits ...Commit) []*Repo {
	tb.Helper()
	first := s.NewRepoOf(tb, forgetest.Org, forgetest.RepoOptions{})
	first.Import(tb, forgetest.Alice, commits...)
	repos := []*Repo{first}
	for len(repos) < count {
		r := s.NewRepoOf(tb, forgetest.Org, forgetest.RepoOptions{})
		for _, folder := range []string{"objects", "refs"} {
			testkit.Must(tb, os.CopyFS(filepath.Join(r.dir, folder), os.DirFS(filepath.Join(first.dir, folder))))
		}
		unlock := s.lock()
		r.refs = maps.Clone(first.refs)
		unlock()
		repos = append(repos, r)
	}
	return repos
}

// Age moves every timestamp in the repository into the past, in place of a wait.
func (r *Repo) Age(by time.Duration) {
	defer r.server.lock()()
	age := func(t *text) { t.created, t.updated = t.created.Add(-by), t.updated.Add(-by) }
	for _, c := range r.comments {
		age(&c.text)
	}
	for _, i := range r.items {
		age(&i.text)
		for at := range i.events {
			i.events[at].at = i.events[at].at.Add(-by)
		}
		if i.pull != nil {
			for _, v := range i.pull.reviews {
				age(&v.text)
			}
		}
	}
}
