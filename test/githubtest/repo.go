package githubtest

import (
	"fmt"
	"maps"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// Repo is a repository on the Server.
type Repo struct {
	server *Server
	id     int64
	dir    string
	parent *Repo       // of a fork
	moving *sync.Mutex // held while refs move, here or in a fork; taken before the server's lock

	name                        string
	sha256, deleteMerged        bool
	writers                     []string // beside castWriters
	archived, excluded, deleted bool
	refs                        map[string]object.ID // branches and tags
	forks                       map[string]*Repo     // by owner
	items                       []*item              // by number, from 1
	comments                    []*comment
	labels                      []string
	runs                        []*CheckRun
	suites                      []*Suite
	statuses                    []*status
	classic                     map[string]Classic // by branch
	rulesets                    []*ruleset
	counts                      Counts
	knobs
}

var _ forgetest.HostedRepo = (*Repo)(nil)

// NewRepo returns a *Repo.
func (s *Server) NewRepo(tb testing.TB, options forgetest.RepoOptions) forgetest.HostedRepo {
	tb.Helper()
	return s.NewRepoOf(tb, forgetest.Org, options)
}

// NewRepoOf makes <account>/<unique>, which that account's installation covers, if it has one.
func (s *Server) NewRepoOf(tb testing.TB, account string, options forgetest.RepoOptions) *Repo {
	tb.Helper()
	defer s.lock()()
	r := s.addRepo(fmt.Sprintf("%s/repo-%d", account, len(s.reposByID)+1))
	r.sha256 = options.SHA256
	testkit.Must(tb, r.initGit(r.sha256))
	tb.Cleanup(func() { s.reportViolations(tb) })
	r.announceCoverage("added")
	return r
}

func (s *Server) addRepo(name string) *Repo {
	id := s.nextID()
	r := &Repo{
		server: s, id: id, name: name, dir: fmt.Sprintf("%s/%d.git", s.dir, id), moving: &sync.Mutex{},
		refs: map[string]object.ID{}, forks: map[string]*Repo{}, classic: map[string]Classic{},
	}
	s.repos[strings.ToLower(name)], s.reposByID[id] = r, r
	return r
}

func (r *Repo) installation() *installation {
	if r.excluded {
		return nil
	}
	return r.server.installationOn(path.Dir(r.name))
}

// Name is owner/name.
func (r *Repo) Name() string {
	defer r.server.lock()()
	return r.name
}

// AwaitFirstPush has nothing to wait for: the fake reads a push before it answers it.
func (r *Repo) AwaitFirstPush(testing.TB) {}

// GitDir stays the same through a rename. After changing refs there directly, call Sync.
func (r *Repo) GitDir() string { return r.dir }

// CloneURL holds the user's credentials.
func (r *Repo) CloneURL(user string) string {
	user = strings.NewReplacer("[", "%5B", "]", "%5D").Replace(user)
	return fmt.Sprintf("http://%s:%s@%s/%s.git", user, r.server.Token(user), strings.TrimPrefix(r.server.URL, "http://"), r.Name())
}

// Counts covers the calls about this repository.
func (r *Repo) Counts() Counts {
	defer r.server.lock()()
	return r.counts
}

// Rename leaves a redirect at the old name.
func (r *Repo) Rename(_ testing.TB, newName string) {
	defer r.server.lock()()
	r.move(path.Dir(r.name)+"/"+newName, "renamed")
}

// Transfer gives the repository to another account, and leaves a redirect at the old name.
func (r *Repo) Transfer(account string) {
	defer r.server.lock()()
	r.move(account+"/"+path.Base(r.name), "transferred")
}

func (r *Repo) move(name, action string) {
	r.name = name
	r.server.repos[strings.ToLower(name)] = r
	r.emit("repository", Admin, func() fields { return fields{"action": action} })
}

// DeleteMergedBranches only sets what the API shows: GitHub's documentation does not say that it
// deletes the branch of a pull request that was merged by a push.
func (r *Repo) DeleteMergedBranches(_ testing.TB, on bool) {
	defer r.server.lock()()
	r.deleteMerged = on
}

// Archive archives the repository.
func (r *Repo) Archive() {
	defer r.server.lock()()
	r.archived = true
	r.emit("repository", Admin, func() fields { return fields{"action": "archived"} })
}

// Exclude takes the repository out of its account's installation, or puts it back.
func (r *Repo) Exclude(excluded bool) {
	defer r.server.lock()()
	r.excluded = excluded
	r.announceCoverage(map[bool]string{true: "removed", false: "added"}[excluded])
}

// Hide excludes the repository, which is private, from the App's installation.
func (r *Repo) Hide(_ testing.TB, hidden bool) { r.Exclude(hidden) }

// ID changes only with Recreate.
func (r *Repo) ID(testing.TB) int64 {
	defer r.server.lock()()
	return r.id
}

// Recreate deletes the repository with its forks and its former names, and makes an empty one.
func (r *Repo) Recreate(tb testing.TB) {
	tb.Helper()
	r.moving.Lock()
	defer r.moving.Unlock()
	s := r.server
	defer s.lock()()
	r.emit("repository", Admin, func() fields { return fields{"action": "deleted"} })
	maps.DeleteFunc(s.repos, func(_ string, other *Repo) bool { return other == r || other.parent == r })
	delete(s.reposByID, r.id)
	r.id, r.archived = s.nextID(), false
	s.repos[strings.ToLower(r.name)], s.reposByID[r.id] = r, r
	r.refs, r.forks, r.classic = map[string]object.ID{}, map[string]*Repo{}, map[string]Classic{}
	r.items, r.comments, r.labels, r.runs, r.suites, r.statuses, r.rulesets = nil, nil, nil, nil, nil, nil, nil
	testkit.Must(tb, os.RemoveAll(r.dir))
	testkit.Must(tb, r.initGit(r.sha256))
	r.emit("repository", Admin, func() fields { return fields{"action": "created"} })
	r.announceCoverage("added")
}

func getRepo(c *call) reply {
	full := c.repo.json().with(fields{"has_discussions": false}).fill(0, "network_count subscribers_count")
	if c.installation == nil || c.installation.permissions["contents"] == "write" {
		full["delete_branch_on_merge"] = c.repo.deleteMerged
	}
	if c.repo.parent != nil {
		full.fill(c.repo.parent.json(), "parent source")
	}
	return ok(full)
}
