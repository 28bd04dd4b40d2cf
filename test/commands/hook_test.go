package commands

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"landbot/test/testkit"
	"landbot/test/world"
)

func TestInstallingAgainKeepsWhatItIsNotToldToChange(t *testing.T) {
	t.Parallel()
	s := newRecordsStory(t, world.Landbot(t))
	first := s.want(exitOK, "release/*, main", "hook", "install", s.bare.Dir, "--config", s.config)
	for _, flags := range [][]string{{"--key", s.botKey()}, nil} {
		s.want(exitOK, first+"Its settings are unchanged.", append([]string{"hook", "install", s.bare.Dir}, flags...)...)
	}
	s.want(exitOK, "Changed: added the branch stable; removed the branch release/*.", "hook", "install", s.bare.Dir, "--branch", "main", "--branch", "stable")
	s.want(exitOK, "removed the tag v*; removed the override key SHA256:", "hook", "install", s.bare.Dir, "--key", s.botKey(), "--reset")
}

func TestHookGoesIntoManyRepositoriesAtOnce(t *testing.T) {
	t.Parallel()
	s := newRecordsStory(t, world.Landbot(t))
	root := filepath.Dir(s.config)
	for _, name := range []string{"acme/second", "acme/second.wiki", "other/third"} {
		s.work.Run("clone", "-q", "--bare", ".", filepath.Join(root, name+".git"))
	}
	wantInstalled := func(out string, names ...string) {
		t.Helper()
		var got []string
		for _, match := range regexp.MustCompile(`repository +(\S+)`).FindAllStringSubmatch(out, -1) {
			got = append(got, match[1])
		}
		if !slices.Equal(got, names) {
			t.Errorf("want %q:\n%s", names, out)
		}
	}
	s.want(exitError, "none of the repositories", "hook", "install", root)
	wantInstalled(s.want(exitOK, "", "hook", "install", root, "--config", s.config), "acme/second", "acme/toy")
	wantInstalled(s.want(exitOK, "unchanged", "hook", "install", root), "acme/second", "acme/toy")

	third := testkit.GitAt(t, filepath.Join(root, "other", "third.git"))
	third.Run("branch", "-m", "main", "master")
	out := s.want(exitError, "no such file", "hook", "install", "--key", s.botKey(), filepath.Join(root, "absent.git"), third.Dir, s.bare.Dir)
	wantInstalled(out, "other/third", "acme/toy")
	if got := third.Run("config", "--get-all", "landbot.branch"); got != "master" {
		t.Errorf("it protects %q", got)
	}
	s.want(exitError, "one path", "hook", "install", "--repo", "acme/toy", third.Dir, s.bare.Dir)
}
