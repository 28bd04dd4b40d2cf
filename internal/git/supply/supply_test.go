package supply

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

type files = testkit.Files

func TestCheckoutGetsNestedSubmodulesAndLargeFilesOnce(t *testing.T) {
	f := newForge(t)
	f.linksTo = f.elsewhere()
	inner := f.commit(files{"deep": "deep", ".gitattributes": attribute, "b.bin": f.upload("inner data")})
	lib := f.commit(files{"inner": sub("../inner.git", inner)})
	main := f.commit(files{
		"vendor/lib": sub("git@127.0.0.1:acme/lib.git", lib), ".gitattributes": attribute,
		"a.bin": f.upload("data"), "plain.bin": "no pointer", "sample.txt": pointerTo("no LFS file"),
	})
	checkout, gaps, err := f.fill(main, main)
	testkit.Must(t, err)
	for name, want := range (files{
		"vendor/lib/inner/deep": "deep", "vendor/lib/inner/b.bin": "inner data", "a.bin": "data", "plain.bin": "no pointer", "sample.txt": pointerTo("no LFS file"),
	}) {
		if got := read(checkout, name); got != want || len(gaps) > 0 {
			t.Errorf("%s is %q, and the gaps are %+v", name, got, gaps)
		}
	}
	if tree, err := checkout.Tree(t.Context()); tree != f.store.ID(string(main)+"^{tree}") {
		t.Errorf("the checkout is stored as %s (%v), without its submodule or its pointer", tree, err)
	}
	testkit.Must(t, os.WriteFile(filepath.Join(checkout.Dir, "a.bin"), []byte("DATA"), 0o600))
	if _, err := checkout.Tree(t.Context()); !strings.Contains(fmt.Sprint(err), "a.bin") {
		t.Errorf("a changed LFS file gave %v", err)
	}

	f.answer("/", http.StatusBadGateway, "")
	checkout, _, err = f.fill(main, main)
	testkit.Must(t, errors.Join(err, checkout.AddHistory(t.Context(), main)))
	status, pinned := testkit.GitAt(t, checkout.Dir).Run("status", "--porcelain"), testkit.GitAt(t, checkout.Dir+"/vendor/lib/inner").ID("HEAD")
	if status != "" || pinned != inner || read(checkout, "a.bin") != "data" {
		t.Errorf("from the cache, the nested submodule is at %s, and git's status is %q", pinned, status)
	}
}

func TestWhoAnswersForWhatIsMissing(t *testing.T) {
	f := newForge(t)
	away, lib, absent := f.elsewhere(), f.commit(files{"a": "a"}), object.ID(strings.Repeat("1", 40))
	next, nestsSecret := f.commit(files{"a": "b"}), f.commit(files{"in": sub("../secret.git", lib)})
	nestsForeign := f.commit(files{"in": sub(away+"/a/b.git", lib)})
	f.answer("/acme/closed.git", http.StatusNotFound, "")
	f.answer("/acme/down.git", http.StatusBadGateway, "")
	f.answer("/open/down.git", http.StatusBadGateway, "")
	f.answer("/open/login.git", http.StatusOK, "")
	f.answer("/acme/old.git", http.StatusMovedPermanently, f.url+"/acme/new.git")
	f.answer("/acme/left.git", http.StatusFound, away+"/acme/left.git")
	f.answer("/open/left.git", http.StatusFound, away+"/open/left.git")
	f.answer("/open/hidden.git", http.StatusMovedPermanently, f.url+"/acme/secret.git")
	f.answer("/acme/nolfs.git/info/lfs", http.StatusNotFound, "")
	f.answer("/acme/lfsdown.git/info/lfs", http.StatusServiceUnavailable, "")
	f.answer("/acme/lfsleft.git/info/lfs", http.StatusTemporaryRedirect, away)
	f.large[oidOf("swapped")] = "SWAPPED"
	with := func(url string, commit object.ID) files { return files{"lib": sub(url, commit)} }
	large := func(pointer string) files { return files{".gitattributes": attribute, "a.bin": pointer} }
	ownServer := func(tree files) files {
		tree[".lfsconfig"] = "[lfs]\nurl = " + away
		return tree
	}
	withLarge, secret, foreign := f.commit(large(f.upload("data"))), with("../secret.git", lib), with(away+"/acme/lib.git", lib)
	const whole, gap, fault, outage = "whole", "gap: ", "fault: ", "outage: "
	for name, c := range map[string]struct {
		main, tree files // without a tree, it is main
		fenced     bool
		want, why  string
	}{
		"a bump":                          {main: with("../lib.git", lib), tree: with("../lib.git", next), want: whole},
		"a new public one":                {tree: with("../../open/lib.git", lib), want: whole},
		"a new private one":               {tree: secret, want: fault, why: "not public"},
		"that an owner approved":          {tree: secret, fenced: true, want: whole},
		"that main names and lacks":       {main: files{".gitmodules": "[submodule \"a\"]\npath = a\nurl = ../secret.git\n"}, tree: secret, want: fault, why: "not public"},
		"that main skips":                 {main: with("../secret.git\nupdate = none", lib), tree: secret, want: fault, why: "not public"},
		"that a bump nests":               {main: with("../lib.git", lib), tree: with("../lib.git", nestsSecret), fenced: true, want: fault, why: `"lib/in"`},
		"that main nests":                 {main: with("../lib.git", nestsSecret), tree: secret, want: whole},
		"behind a public name":            {tree: with("../../open/hidden.git", lib), want: fault, why: "not public"},
		"behind a page that says 200":     {tree: with("../../open/login.git", lib), want: fault, why: "not public"},
		"main's on another host":          {main: foreign, tree: with(away+"/acme/lib.git", next), want: gap, why: "another host"},
		"a new one on another host":       {tree: foreign, want: fault, why: "another host"},
		"the same, approved":              {tree: foreign, fenced: true, want: gap, why: "another host"},
		"the same, nested":                {tree: with("../../open/lib.git", nestsForeign), want: gap, why: "another host"},
		"a path":                          {tree: with(f.store.Dir, lib), fenced: true, want: fault, why: "no repository beside"},
		"no URL":                          {tree: with("", lib), want: fault, why: "no URL"},
		"update = !command":               {tree: with("../../open/lib.git\nupdate = !false", lib), want: whole},
		"update = none":                   {tree: with("../secret.git\nupdate = none", lib), want: gap, why: "update = none"},
		"a commit that was never pushed":  {main: with("../lib.git", lib), tree: with("../lib.git", absent), want: fault, why: "no such commit"},
		"main's commit is gone":           {main: with("../lib.git", absent), want: gap, why: "no such commit"},
		"main's is closed to landbot":     {main: with("../closed.git", lib), want: gap, why: "read access"},
		"its server fails":                {main: with("../down.git", lib), want: outage, why: "502"},
		"a new one's server fails":        {tree: with("../../open/down.git", lib), want: outage, why: "502"},
		"the tree mends that":             {main: with("../down.git", lib), tree: with("../../open/lib.git", lib), want: whole},
		"it was renamed":                  {main: with("../old.git", lib), want: whole},
		"it redirects elsewhere":          {main: with("../left.git", lib), want: gap, why: "has moved"},
		"a new one redirects elsewhere":   {tree: with("../../open/left.git", lib), want: fault, why: "not public"},
		"an LFS object was not uploaded":  {tree: large(pointerTo("absent")), want: fault, why: "no such object"},
		"nor was main's":                  {main: large(pointerTo("absent")), want: gap, why: "git lfs push"},
		"it is not what its pointer says": {tree: large(pointerTo("swapped")), want: fault, why: "does not match"},
		"the tree names an LFS server":    {tree: ownServer(large(pointerTo("absent"))), want: fault, why: "no such object"},
		"main names one":                  {main: ownServer(files{}), tree: large(pointerTo("absent")), want: gap, why: ".lfsconfig"},
		"LFS is off":                      {main: with("../nolfs.git", withLarge), want: gap, why: "switch LFS on"},
		"and the tree brings a file":      {main: with("../nolfs.git", lib), tree: with("../nolfs.git", withLarge), want: outage, why: "switch LFS on"},
		"the LFS server fails":            {main: with("../lfsdown.git", withLarge), want: outage, why: "503"},
		"it redirects":                    {main: with("../lfsleft.git", withLarge), want: gap, why: "307"},
		"a file past the limit":           {tree: large(strings.Replace(pointerTo("a"), "size 1", "size 99999999999", 1)), want: gap, why: "at most"},
	} {
		main := f.commit(c.main)
		tree := main
		if c.tree != nil {
			tree = f.commit(c.tree)
		}
		f.supplier.Approved = c.fenced
		_, gaps, err := f.fill(tree, main)
		if got := verdict(gaps, err); !strings.HasPrefix(got, c.want) || !strings.Contains(got, c.why) || strings.Contains(got, token) {
			t.Errorf("%s: got %s, want %s%s", name, got, c.want, c.why)
		}
	}
}

func verdict(gaps []Gap, err error) string {
	switch {
	case errors.As(err, new(*Fault)):
		return fmt.Sprint("fault: ", err)
	case errors.As(err, new(*Outage)):
		return fmt.Sprint("outage: ", err)
	case err != nil:
		return err.Error()
	case len(gaps) > 0:
		return fmt.Sprint("gap: ", gaps)
	}
	return "whole"
}

func TestNobodyIsAtFaultWhileTheForgeHidesEverything(t *testing.T) {
	f := newForge(t)
	lib := f.commit(files{"a": "a"})
	f.answer("/", http.StatusNotFound, "")
	main, tree := f.commit(nil), f.commit(files{"lib": sub("../../open/lib.git", lib)})
	for _, onto := range []object.ID{main, tree} {
		if _, gaps, err := f.fill(tree, onto); !errors.As(err, new(*Outage)) {
			t.Errorf("got %s", verdict(gaps, err))
		}
	}
}

func TestNestingEnds(t *testing.T) {
	f := newForge(t)
	tree := f.commit(nil)
	main := tree
	for range maxDepth + 1 {
		tree = f.commit(files{"in": sub("./", tree)})
	}
	if _, gaps, err := f.fill(tree, main); !strings.HasPrefix(verdict(gaps, err), `fault: the submodule "in/in/in/in/in/in": a checkout takes at most`) {
		t.Errorf("got %s", verdict(gaps, err))
	}
}

func TestPlainRemoteGivesItsSiblingsAndItsOwnLargeFiles(t *testing.T) {
	f, folder, oid := newForge(t), t.TempDir(), oidOf("data")
	testkit.Must(t, errors.Join(os.Symlink(f.store.Dir, folder+"/app.git"), os.Symlink(f.store.Dir, folder+"/lib.git"), os.Symlink(f.store.Dir, folder+"/secret.git")))
	stored := filepath.Join(f.store.Dir, "lfs", "objects", oid[:2], oid[2:4], oid)
	testkit.Must(t, errors.Join(os.MkdirAll(filepath.Dir(stored), 0o700), os.WriteFile(stored, []byte("data"), 0o600)))
	f.supplier.Remote = func(context.Context) (git.Remote, error) { return git.Remote{URL: folder + "/app.git"}, nil }
	lib := f.commit(files{"a": "a"})
	main := f.commit(files{"lib": sub("../lib.git", lib), ".gitattributes": attribute, "a.bin": pointerTo("data")})
	checkout, gaps, err := f.fill(main, main)
	if read(checkout, "lib/a") != "a" || read(checkout, "a.bin") != "data" {
		t.Errorf("got %s", verdict(gaps, err))
	}
	if _, gaps, err := f.fill(f.commit(files{"lib": sub("../secret.git", lib)}), main); !errors.As(err, new(*Fault)) {
		t.Errorf("a sibling that main lacks gave %s", verdict(gaps, err))
	}
}

func TestEntriesOutOfUseGo(t *testing.T) {
	dir, longAgo := t.TempDir(), time.Now().Add(-2*keptFor)
	for _, name := range []string{"used", "unused"} {
		testkit.Must(t, errors.Join(os.Mkdir(filepath.Join(dir, name), 0o700), os.Chtimes(filepath.Join(dir, name), longAgo, longAgo)))
	}
	cached(filepath.Join(dir, "used"))
	testkit.Must(t, new(cache).fill(t.Context(), filepath.Join(dir, "fresh"), func(made string) (string, error) { return made, nil }))
	if left, _ := filepath.Glob(dir + "/*"); len(left) != 2 || filepath.Base(left[1]) != "used" {
		t.Errorf("left: %q", left)
	}
}
