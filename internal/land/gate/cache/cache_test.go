package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func take(t *testing.T, s Store, main object.ID) *Copy {
	t.Helper()
	c, err := s.Take(t.Context(), main)
	testkit.Must(t, err)
	return c
}

func names(dir string) (list string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		list += entry.Name() + " "
	}
	return list
}

func TestOnlyTheCopyOfATreeThatLandedIsUsedAgain(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	// run adds a file named after its tree, and says what it found.
	run := func(main, tree object.ID, passes bool) string {
		c := take(t, s, main)
		defer c.Drop()
		found := names(c.Dir)
		testkit.Must(t, os.WriteFile(filepath.Join(c.Dir, string(tree)), nil, 0o400))
		if passes {
			testkit.Must(t, c.Keep(t.Context(), tree))
		}
		return found
	}
	for _, step := range []struct {
		main, tree object.ID
		passes     bool
		finds      string
	}{
		{"m", "m", true, ""}, {"m", "a", true, "m "}, {"m", "b", true, "m "}, {"m", "c", false, "m "},
		{"b", "d", false, "b m "}, {"c", "e", false, "b m "},
	} {
		if got := run(step.main, step.tree, step.passes); got != step.finds {
			t.Errorf("%+v found %q", step, got)
		}
	}
}

func TestCopyFollowsNoLinkAndWaitsOnNoPipe(t *testing.T) {
	s, outside := Store{Dir: t.TempDir()}, t.TempDir()
	c := take(t, s, "m")
	testkit.Must(t, errors.Join(os.WriteFile(outside+"/key", nil, 0o600), os.Symlink(outside, c.Dir+"/link"), syscall.Mkfifo(c.Dir+"/pipe", 0o600),
		os.Mkdir(c.Dir+"/bin", 0o700), os.WriteFile(c.Dir+"/bin/tool", []byte("tool"), 0o500), os.Chmod(c.Dir+"/bin", 0o500), c.Keep(t.Context(), "m")))
	c.Drop()
	c = take(t, s, "m")
	defer c.Drop()
	testkit.Must(t, os.Chmod(filepath.Join(s.Dir, mainCopy, "bin"), 0o700)) // so that the test's folder can go
	target, _ := os.Readlink(c.Dir + "/link")
	tool, err := os.Stat(c.Dir + "/bin/tool")
	if names(c.Dir) != "bin link " || target != outside || err != nil || tool.Mode() != 0o500 || tool.Size() != 4 {
		t.Errorf("the copy has %q, a link to %q, and the tool %v", names(c.Dir), target, tool)
	}
}

func TestFewCopiesAreKept(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	running, killed := take(t, s, "m"), take(t, s, "m")
	defer running.Drop()
	testkit.Must(t, killed.held.Close())
	for n := range keptPassed + 2 {
		c := take(t, s, "m")
		testkit.Must(t, c.Keep(t.Context(), object.ID(fmt.Sprint(n))))
		c.Drop()
	}
	left, _ := os.ReadDir(s.Dir)
	if _, err := os.Stat(running.Dir); err != nil || len(left) != keptPassed+1 {
		t.Errorf("left: %s", names(s.Dir))
	}
}
