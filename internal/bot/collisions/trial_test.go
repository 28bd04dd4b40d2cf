package collisions

import (
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

// project is a repository whose first commit holds a, b, CHANGES and dir/sub/c.
type project struct {
	*testkit.Git
	t      *testing.T
	start  object.ID
	policy *config.Repo
}

const page = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n"

// edited is a page in which each word of a pair is replaced by the next.
func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(page) }

func newProject(t *testing.T) project {
	cfg, err := config.Parse("c.yaml", []byte("repos: [{name: acme/a, union_merge: [CHANGES], auto_resolve: [b], gate: {command: make}}]"), nil)
	testkit.Must(t, err)
	p := project{Git: testkit.NewGit(t), t: t, policy: &cfg.Repos[0]}
	p.start = p.Commit("start", testkit.Files{"a": page, "b": page, "CHANGES": "", "dir/sub/c": "c\n", "dir/d": "d\n", "dir/e": "e\n"})
	return p
}

func (p project) on(parent object.ID, files testkit.Files) object.ID {
	p.Run("checkout", "-q", string(parent))
	return p.Commit("work", files)
}

// pulls opens a pull request for each head, numbered from 1.
func (p project) pulls(main object.ID, heads ...object.ID) []Pull {
	ctx, repo := p.t.Context(), git.Open(p.Dir)
	pulls := make([]Pull, len(heads))
	for i, head := range heads {
		changes, err := repo.Diff(ctx, p.start, head)
		testkit.Must(p.t, err)
		paths, err := Paths(ctx, repo, head, changes)
		testkit.Must(p.t, err)
		pulls[i] = Pull{Number: i + 1, Head: head, Paths: paths, Base: "main", Onto: main, Policy: p.policy}
	}
	return pulls
}

func TestWhichOverlapsAreCollisions(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	a := func(pairs ...string) testkit.Files { return testkit.Files{"a": edited(pairs...)} }
	uno, eins, acht := p.on(p.start, a("one", "uno")), p.on(p.start, a("one", "eins")), p.on(p.start, a("eight", "acht"))
	onUno, unoAgain := p.on(uno, a("one", "ichi")), p.on(uno, a("one", "une"))
	onEins := p.on(eins, a("one", "eins", "eight", "ocho"))
	both := func(word string) object.ID {
		return p.on(p.start, testkit.Files{"a": edited("one", word), "b": edited("one", word)})
	}
	moved := p.on(p.start, testkit.Files{"dir/sub/c": testkit.Deleted, "dir/new/c": "c\n"})
	for name, c := range map[string]struct {
		main  object.ID
		heads []object.ID // the first two are compared
		want  string
	}{
		"one line, changed in two ways":     {p.start, []object.ID{uno, eins}, "a"},
		"different lines of one file":       {p.start, []object.ID{uno, acht}, ""},
		"one is stacked on the other":       {p.start, []object.ID{onUno, uno}, ""},
		"on an earlier head of the other":   {p.start, []object.ID{unoAgain, onUno}, ""},
		"both are stacked on a third":       {p.start, []object.ID{unoAgain, onUno, uno}, "a"},
		"both are built on what has landed": {uno, []object.ID{unoAgain, onUno}, "a"},
		"the first conflicts with main":     {eins, []object.ID{uno, acht}, ""},
		"the second conflicts with main":    {eins, []object.ID{acht, uno}, ""},
		"the other has main's side in it":   {eins, []object.ID{uno, onEins}, ""},
		"from different bases, in earnest":  {eins, []object.ID{acht, onEins}, "a"},
		"with main and with each other":     {onEins, []object.ID{uno, both("yksi")}, "a"},
		"the other has just landed":         {eins, []object.ID{uno, eins}, ""},
		"in several files":                  {p.start, []object.ID{both("un"), both("en")}, "a b"},
		"a deletion and an edit":            {p.start, []object.ID{uno, p.on(p.start, testkit.Files{"a": testkit.Deleted})}, "a"},
		"a new file in a moved folder":      {p.start, []object.ID{moved, p.on(p.start, testkit.Files{"dir/sub/f": "f\n"})}, "dir/new/f"},
		"landbot would keep both sides": {p.start, []object.ID{
			p.on(p.start, testkit.Files{"CHANGES": "x\n"}), p.on(p.start, testkit.Files{"CHANGES": "y\n"}),
		}, ""},
	} {
		pulls := p.pulls(c.main, c.heads...)
		if !slices.Contains(overlapping(pulls), pair{0, 1}) {
			t.Errorf("%s: %q and %q do not overlap", name, pulls[0].Paths, pulls[1].Paths)
		}
		got, err := newTrial(git.Open(p.Dir), time.Now(), pulls).conflicts(t.Context(), pulls[0], pulls[1])
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s: %q (%v), want %q", name, got, err, c.want)
		}
	}
	if paths := p.pulls(p.start, moved)[0].Paths; !slices.Equal(paths, []string{"dir/new/c", "dir/sub/c", "dir/sub"}) {
		t.Errorf("only a folder that is gone counts as changed: %q", paths)
	}
}
