package merging

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol/scope"
	"landbot/test/testkit"
)

type files = testkit.Files

// fork is two commits on one base, in a checkout that has theirs.
type fork struct {
	*testkit.Git
	ours, theirs object.ID
}

func newFork(t *testing.T, base, ours, theirs files, options ...string) fork {
	f := fork{Git: testkit.NewGit(t, options...)}
	f.Commit("base", base)
	f.ours = f.Commit("ours", ours)
	f.Run("checkout", "-q", "-b", "master", "main^")
	f.theirs = f.Commit("theirs", theirs)
	return f
}

// mirror has a HEAD that names master, the epic's branch.
func (f fork) mirror(t *testing.T) *git.Repo {
	dir := filepath.Join(t.TempDir(), "mirror.git")
	f.Run("clone", "-q", "--bare", "--shared", ".", dir)
	repo, err := git.OpenMirror(t.Context(), dir, git.Remote{})
	testkit.Must(t, err)
	return repo
}

// outcome names what became of a path.
func outcome(r Result, path string) string {
	switch {
	case slices.Contains(r.Whole, path) && slices.Contains(r.Conflicts, path):
		return "whole"
	case slices.Contains(r.Conflicts, path):
		return "conflict"
	case slices.Contains(r.United, path):
		return "united"
	case slices.Contains(r.Resolved, path):
		return "resolved"
	case slices.Contains(r.Replaced, path):
		return "replaced"
	}
	return "clean"
}

const text = "1\n2\n3\n4\n5\n"

// edited makes both sides append to each file, or change opposite ends of one that has "apart" in its name.
func edited(want map[string]string) (base, ours, theirs files) {
	base, ours, theirs = files{}, files{}, files{}
	for path := range want {
		own := strings.Repeat(path+"\n", 5) + text // so that git takes no file for another
		base[path], ours[path], theirs[path] = own, own+"ours\n", own+"theirs\n"
		if strings.Contains(path, "apart") {
			ours[path] = "ours\n" + own
		}
	}
	return base, ours, theirs
}

func wantOutcomes(t *testing.T, repo *git.Repo, policy *config.Repo, f fork, want map[string]string) {
	t.Helper()
	result, err := Merge(t.Context(), repo, policy, f.ours, f.theirs)
	testkit.Must(t, err)
	for path, want := range want {
		if got := outcome(result, path); got != want {
			t.Errorf("%s: %s, want %s", path, got, want)
		}
	}
}

func TestOnlyMainsAttributesSteerAMerge(t *testing.T) {
	want := map[string]string{
		"a.log": "united", "apart.log": "clean", "by-macro": "united", "deep/er/a.log": "conflict", "deep/a b é": "united",
		"apart.lock": "whole", "apart.png": "whole", "apart.bin": "whole", "deep/apart.lock": "clean", "a.lock": "whole",
		"driven": "conflict", "epic/a": "conflict", "epic/apart": "clean", "machine": "conflict", "dropped/a": "conflict",
	}
	base, ours, theirs := edited(want)
	base["dropped/.gitattributes"], ours["dropped/.gitattributes"] = "a merge=union\n", testkit.Deleted
	ours[".gitattributes"] = "\ufeff*.log merge=union\r\n[attr]both merge=union\r\nby-macro both\r\n*.lock -merge\r\n*.png binary\r\n*.bin merge=binary\r\ndriven merge=mine\r\n"
	ours["deep/.gitattributes"] = "er/*.log !merge\n*.lock merge\n\"a b é\" both\n"
	theirs["epic/.gitattributes"] = "a merge=union\napart -merge\n"
	for _, format := range []string{"sha1", "sha256"} {
		f, machine := newFork(t, base, ours, theirs, "--object-format="+format), t.TempDir()
		ran := filepath.Join(machine, "ran")
		testkit.Must(t, os.WriteFile(filepath.Join(machine, "attributes"), []byte("machine merge=union\n"), 0o600))
		testkit.Must(t, os.WriteFile(filepath.Join(machine, "config"), fmt.Appendf(nil, `
			[core] attributesFile = %s/attributes
			[attr] tree = master
			[merge] default = mine
			[merge "mine"] driver = touch %s
			[merge "union"] driver = touch %[2]s
		`, machine, ran), 0o600))
		t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(machine, "config"))
		t.Setenv("GIT_ATTR_SOURCE", "master")
		for _, repo := range []*git.Repo{f.mirror(t), git.Open(f.Dir), git.Open(filepath.Join(f.Dir, "epic"))} {
			wantOutcomes(t, repo, &config.Repo{}, f, want)
		}
		testkit.Must(t, os.Unsetenv("GIT_ATTR_SOURCE"))
		if _, err := os.Stat(ran); err == nil {
			t.Error("a merge driver ran")
		}
	}
}

func TestRemediesHaveOneOrder(t *testing.T) {
	t.Parallel()
	want := map[string]string{
		"auto/a": "resolved", "auto/a.log": "united", "auto/a.news": "united", "auto/a.lock": "whole", "auto/Fenced": "conflict",
		"auto/a.gen": "resolved", "auto/gen.lock": "replaced", "a.gen": "replaced", "gen.log": "replaced", "gen.apart.lock": "replaced",
		"news.lock": "whole", "other": "conflict", "auto/a.md": "conflict", "auto/docs.news": "united",
	}
	base, ours, theirs := edited(want)
	base[".gitattributes"] = "*.log merge=union\n*.lock -merge\n"
	fence, err := scope.NewFoldedSet("auto/fenced")
	testkit.Must(t, err)
	f := newFork(t, base, ours, theirs)
	wantOutcomes(t, f.mirror(t), &config.Repo{
		AutoResolve: scope.MustSet("auto/"), UnionMerge: scope.MustSet("**/*.news", "news.*"), Fence: fence,
		Regenerate: []config.Regenerate{{Paths: scope.MustSet("**/*.gen", "**/gen.*")}},
		Gate:       &config.Gate{Ignore: scope.MustSet("*.md", "auto/docs.news")},
	}, f, want)
}

func TestOnlyConflictsOfLinesAreResolved(t *testing.T) {
	t.Parallel()
	want := map[string]string{"deleted": "conflict", "renamed": "conflict", "moved": "clean", "apart": "clean"}
	base, ours, theirs := edited(want)
	move := func(side files, from, to string) { side[to], side[from] = side[from], testkit.Deleted }
	ours["deleted"] = testkit.Deleted
	move(ours, "renamed", "ours")
	move(theirs, "renamed", "theirs")
	move(ours, "moved", "moved-here")
	move(theirs, "apart", "apart.lock")
	base[".gitattributes"] = "*.lock -merge\n"
	want["ours"], want["theirs"], want["moved-here"], want["apart.lock"] = "conflict", "conflict", "resolved", "whole"
	for path, outcome := range map[string]string{"created": "conflict", "go.sum": "resolved"} {
		ours[path], theirs[path], want[path] = "ours\n", "theirs\n", outcome
	}
	base["image"], ours["image"], theirs["image"], want["image"] = "\x00\n", "\x00\no\n", "\x00\nt\n", "conflict"
	f := newFork(t, base, ours, theirs)
	wantOutcomes(t, f.mirror(t), &config.Repo{AutoResolve: scope.MustSet("**")}, f, want)
}

func TestLinkIsNeverResolved(t *testing.T) {
	t.Parallel()
	g := testkit.NewGit(t)
	link := func(target string) object.ID {
		testkit.Must(t, os.RemoveAll(filepath.Join(g.Dir, "link")))
		testkit.Must(t, os.Symlink(target, filepath.Join(g.Dir, "link")))
		return g.Commit("link", nil)
	}
	base, ours := link("a\n"), link("a\no\n")
	g.Run("checkout", "-q", string(base))
	wantOutcomes(t, git.Open(g.Dir), &config.Repo{AutoResolve: scope.MustSet("**")}, fork{g, ours, link("a\nt\n")}, map[string]string{"link": "conflict"})
}

func TestSettledTreeHasEachRemedyAndTheChangedMode(t *testing.T) {
	t.Parallel()
	base, ours, theirs := edited(map[string]string{"script": "", "log": "", "gen": ""})
	f := newFork(t, base, ours, theirs)
	testkit.Must(t, os.Chmod(filepath.Join(f.Dir, "script"), 0o755))
	policy := &config.Repo{AutoResolve: scope.MustSet("script"), UnionMerge: scope.MustSet("log"), Regenerate: []config.Regenerate{{Paths: scope.MustSet("gen")}}}
	result, err := Merge(t.Context(), git.Open(f.Dir), policy, f.ours, f.Commit("mode", nil))
	if err != nil || len(result.Conflicts) > 0 || !result.Aided() {
		t.Fatalf("got %+v (%v)", result, err)
	}
	for path, want := range map[string]string{"script": ours["script"] + "theirs", "log": ours["log"] + "theirs", "gen": base["gen"] + "ours"} {
		if got := f.Run("show", string(result.Tree)+":"+path); got != want {
			t.Errorf("%s holds %q", path, got)
		}
	}
	if entry := f.Run("ls-tree", string(result.Tree), "script"); !strings.HasPrefix(entry, string(object.ModeExecutable)) {
		t.Errorf("got %s", entry)
	}
}

func TestUndoAndRedoObeyBinaryAndNeverUnite(t *testing.T) {
	t.Parallel()
	g := testkit.NewGit(t)
	g.Commit("base", files{".gitattributes": "lock -merge\nlog merge=union\n", "lock": text, "log": text})
	landing := g.Commit("landing", files{"lock": text + "a\n", "log": text + "a\n"})
	g.Commit("later", files{"lock": "b\n" + text + "a\n", "log": text + "a\nb\n"})
	g.Commit("without", files{"lock": "b\n" + text, "log": text + "b\n"})
	for tree, replay := range map[string]func(context.Context, *git.Repo, object.ID, object.ID) (git.Merged, error){"HEAD^": Undo, "HEAD": Redo} {
		merged, err := replay(t.Context(), git.Open(g.Dir), g.ID(tree+"^{tree}"), landing)
		if err != nil || !slices.Equal(merged.Conflicts, []string{"lock", "log"}) {
			t.Errorf("in %s: got %+v (%v)", tree, merged, err)
		}
	}
}

func TestKnownTreeCostsOneProcessAndFollowsItsAttributes(t *testing.T) {
	base, ours, theirs := edited(map[string]string{"apart": ""})
	f := newFork(t, base, ours, theirs)
	f.Run("checkout", "-q", "main")
	commits := []object.ID{f.ours, f.Commit("plain", files{"x": ""}), f.Commit("set", files{".gitattributes": "* binary"}), f.Commit("unset", files{".gitattributes": testkit.Deleted})}
	var merger Merger
	for i, want := range []struct {
		processes int
		outcome   string
	}{{2, "clean"}, {1, "clean"}, {3, "whole"}, {1, "clean"}} {
		if i > 0 {
			edits, err := git.Open(f.Dir).Edits(t.Context(), commits[i-1], commits[i])
			testkit.Must(t, err)
			merger.Follow(commits[i-1], commits[i], edits)
		}
		trace := filepath.Join(t.TempDir(), "trace")
		t.Setenv("GIT_TRACE", trace)
		result, err := merger.Merge(t.Context(), f.mirror(t), &config.Repo{}, Onto{Commit: commits[i]}, f.theirs)
		testkit.Must(t, err)
		traced, err := os.ReadFile(trace)
		testkit.Must(t, err)
		if got := strings.Count(string(traced), "built-in: git"); got != want.processes || outcome(result, "apart") != want.outcome {
			t.Errorf("merge %d: %s in %d processes, want %+v", i, outcome(result, "apart"), got, want)
		}
	}
}
