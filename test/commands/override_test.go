package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/record/keys"
	"landbot/test/testkit"
	"landbot/test/world"
)

// newOverrideStory is a server whose hook trusts the owner's override key.
func newOverrideStory(t *testing.T) *recordsStory {
	t.Parallel()
	s := newRecordsStory(t, world.Landbot(t))
	s.want(exitOK, "override key", "hook", "install", s.bare.Dir, "--config", s.config)
	return s
}

// override runs in the clone, where there is no config.
func (s *recordsStory) override(code int, words string, args ...string) string {
	s.t.Helper()
	return s.want(code, words, append([]string{"override", "--key", s.ownerKey, "--reason", "the bot is down\nLanding-Kind: epic"}, args...)...)
}

func TestAnOverrideWritesItsRecordWithoutAConfig(t *testing.T) {
	s := newOverrideStory(t)
	hotfix, before := s.branch(testkit.Files{"a": "2\n"}), s.bare.ID("main")
	testkit.Must(t, os.WriteFile(filepath.Join(s.work.Dir, "landbot.yaml"), []byte("{broken"), 0o600))
	said := s.override(exitOK, "", hotfix.Short())
	if want := fmt.Sprintf("Landed %s on main of acme/toy by override, as %s\n", hotfix.Short(), s.bare.ID("main")); said != want {
		t.Errorf("it said %q, want %q", said, want)
	}
	owner, err := keys.Public(s.ownerKey)
	testkit.Must(t, err)
	want := fmt.Sprintf(`%s %s
Merge %s by override: the bot is down Landing-Kind: epic

Landing-Version: 1
Landing-Kind: override
Landing-Repo: acme/toy
Landing-Branch: refs/heads/main
Landing-Ready: %[2]s
Landing-By: %[4]s
Landing-Tested: by=none
Landing-Reason: the bot is down Landing-Kind: epic`, before, hotfix, hotfix.Short(), ssh.FingerprintSHA256(owner[0]))
	if got := s.bare.Run("log", "-1", "--format=%P%n%B", "main"); got != want {
		t.Errorf("the merge's parents and message:\n%s\nwant:\n%s", got, want)
	}
	s.want(exitOK, "1 verified", "verify", "--config", s.config)
}

func TestAnOverrideLeavesTheCheckoutAlone(t *testing.T) {
	s := newOverrideStory(t)
	hotfix := s.branch(testkit.Files{"a": "2\n"})
	s.work.Run("checkout", "-q", "-b", "only-here")
	file := filepath.Join(s.work.Dir, "a")
	testkit.Must(t, os.WriteFile(file, []byte("staged"), 0o644))
	s.work.Run("add", "a")
	testkit.Must(t, os.WriteFile(file, []byte("unsaved"), 0o644))
	state := func() string {
		return s.work.Run("status", "--porcelain=v2", "--branch") + s.work.Run("for-each-ref", "refs/heads") + contentOf(file)
	}
	before := state()
	s.override(exitOK, "Landed", string(hotfix))
	if after := state(); after != before || s.bare.Run("show", "main:a") != "2" {
		t.Errorf("the checkout was:\n%s\nand is:\n%s", before, after)
	}
}

func TestAnOverrideCreatesAMissingBaseWhereTheCommitLeftMain(t *testing.T) {
	s := newOverrideStory(t)
	fork := s.bare.ID("main")
	s.branch(testkit.Files{"b": "1\n"})
	release := s.work.Commit("more", testkit.Files{"b": "2\n"})
	main := s.land("acme/toy")
	s.override(exitRefused, "needs no override", "--base", "release/1", string(fork))
	s.override(exitOK, "on release/1", "--base", "release/1", string(release))
	if s.bare.ID("release/1^1") != fork || s.bare.ID("release/1^2") != release || s.bare.ID("main") != main {
		t.Error(s.bare.Run("log", "--graph", "--oneline", "--decorate", "--all"))
	}
	s.want(exitOK, "1 verified", "verify", "release/1", "--config", s.config)
}

func TestAnOverrideThatCannotLandSaysWhyInItsExitCode(t *testing.T) {
	s := newOverrideStory(t)
	clash, hotfix := s.branch(testkit.Files{"a": "3\n"}), s.branch(testkit.Files{"a": "2\n"})
	unrelated := s.work.Run("commit-tree", "-m", "another root", "HEAD^{tree}")
	s.want(exitError, "--reason", "override", "--key", s.ownerKey, string(hotfix))
	s.override(exitError, "no commit", "absent")
	s.override(exitRefused, "not one of the override keys", "--key", s.botKey(), string(hotfix))
	s.override(exitOK, "Landed", string(hotfix))
	landed := s.bare.ID("main")
	s.override(exitAlreadyLanded, "already on main", string(hotfix))
	s.override(exitRefused, `conflicts with main in ["a"]`, string(clash))
	s.override(exitRefused, "shares no history", unrelated)
	s.override(exitRefused, "does not start from main", "--base", "release/1", unrelated)
	if s.bare.ID("main") != landed {
		t.Error("main moved")
	}
}

func TestAnOverridePushesOnlyIfTheBranchHasNotMoved(t *testing.T) {
	s := newOverrideStory(t)
	hotfix := s.branch(testkit.Files{"a": "2\n"})
	rival := s.bare.Run("commit-tree", "-m", "rival", "-p", "main", "main^{tree}")
	// The push goes by the checkout's own settings, and these move main just as it begins.
	s.work.Run("config", "remote.origin.receivepack", fmt.Sprintf("git -C '%s' update-ref refs/heads/main %s && git receive-pack", s.bare.Dir, rival))
	s.override(exitError, "main moved meanwhile", string(hotfix))
	if got := s.bare.ID("main"); string(got) != rival {
		t.Errorf("main is at %s, want %s", got, rival)
	}
}
