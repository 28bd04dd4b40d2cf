package hook_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/record"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

func TestMainOnlyMovesForwardByLandings(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			s := newServer(t, "--object-format="+format)
			first := s.landing("main", s.root)
			tip := s.landing("main", first)
			if out := s.takes(to(tip, "main")); strings.Contains(out, "remote:") {
				t.Errorf("a landing made noise:\n%s", out)
			}
			direct := s.commit(tip)
			if out := s.refuses(string(direct)+": it has no landing record", to(direct, "main")); !strings.Contains(out, "open a pull request") {
				t.Errorf("no advice in:\n%s", out)
			}
			s.refuses(string(direct), to(s.landing("main", direct), "main"))
			s.refuses("no landing record", to(s.commit(tip, direct), "main"))
			s.refuses("rewinds or rewrites", to(first, "main"))
			s.refuses("rewinds or rewrites", to(s.landing("main", first), "main"))
			s.refuses("rewinds or rewrites", to(recordtest.Land(t, s.work, s.bot, recordtest.Epic("main", tip), first), "main"))
			s.refuses("cannot be deleted", ":refs/heads/main")
			s.refuses("refs/heads/release/1", to(s.landing("release/1", tip), "main"))
			s.refuses("not one of the override keys", to(s.override(s.bot, "main", tip), "main"))

			revert := recordtest.Epic("main", first)
			revert.Kind = record.Revert
			tip = recordtest.Write(t, s.work, recordtest.Sign(t, s.bot, revert, s.work.ID("HEAD^{tree}"), tip))
			s.takes(to(s.override(s.owner, "main", tip), "main"))
		})
	}
}

func TestOtherRefsPassUntouched(t *testing.T) {
	s := newServer(t)
	work := s.commit(s.root)
	s.takes(to(work, "main2"), to(work, "release/1/fix"), string(work)+":refs/pull/1/head", string(work)+":refs/tags/wip")
	s.takes(to(s.commit(), "main2"), ":refs/pull/1/head", ":refs/tags/wip")
	s.refuses("no landing record", to(work, "other"), to(work, "main"))
}

func TestNoWildcardKeepsLandbotFromPushingCandidates(t *testing.T) {
	s := newServer(t)
	s.settings.Branches = []string{"**"}
	s.install()
	candidate := s.commit(s.root)
	s.takes(to(candidate, "landbot/main/1"))
	s.refuses("cannot be created", to(candidate, "team/work"))
}

func TestAProtectedBranchStartsOnAProtectedChainOrWithAnOverride(t *testing.T) {
	s := newServer(t)
	tip := s.landing("main", s.root)
	s.takes(to(tip, "release/1"), to(tip, "main"), to(s.root, "release/0"))
	s.takes(to(s.landing("release/1", tip), "release/1"))
	work := s.commit(tip)
	s.takes(to(work, "work"))
	s.refuses("cannot be created at "+string(work), to(work, "release/2"), to(work, "release/3"))
	s.refuses("cannot be created", to(s.work.ID(string(tip)+"^2"), "release/2"))
	s.refuses("cannot be created", to(s.override(s.owner, "main", tip), "release/2"))
	s.takes(to(s.override(s.owner, "release/2", tip), "release/2"))
}

func TestOnlyAnEmptyRepositoryTakesAnUnrecordedMain(t *testing.T) {
	for _, ref := range []string{"refs/heads/work", "refs/pull/1/head"} {
		s := newEmptyServer(t)
		s.install()
		s.takes(string(s.root) + ":" + ref)
		s.refuses("cannot be created", to(s.root, "main"))
	}
}

func TestAStaleOldTipVouchesForNothing(t *testing.T) {
	s := newServer(t)
	work := s.commit(s.root)
	s.takes(to(work, "work"))
	if out, err := s.runHook(line(work, work, "refs/heads/main") + line(absent, work, "refs/tags/v1")); err == nil || !strings.Contains(out, "tag v1") {
		t.Errorf("got %v: %s", err, out)
	}
}

func TestProtectedTagsPointAtLandingsAndStay(t *testing.T) {
	s := newServer(t)
	tip := s.landing("main", s.root)
	s.work.Run("tag", "-am", "release", "v1", string(tip))
	s.work.Run("tag", "-am", "release", "v2", string(tip)+"^2")
	s.work.Run("tag", "v3", "HEAD^{tree}")
	s.refuses("tag v1 cannot point at "+string(tip), "v1")
	s.takes("v1", to(tip, "main"), string(s.root)+":refs/tags/v0")
	s.refuses("tag v2 cannot point", "v2")
	s.refuses("tag v3 cannot point", "v3")
	s.refuses("moved or deleted", "+"+string(tip)+":refs/tags/v0")
	s.refuses("moved or deleted", ":refs/tags/v1")
}

func TestEveryNameOfAProtectedRefIsProtected(t *testing.T) {
	s := newServer(t)
	work := s.commit(s.root)
	s.takes(to(s.root, "stable"))
	s.bare.Run("symbolic-ref", "refs/heads/master", "refs/heads/main")
	s.bare.Run("symbolic-ref", "refs/aliases/trunk", "refs/heads/master")
	s.bare.Run("symbolic-ref", "refs/heads/release/stable", "refs/heads/stable")
	s.bare.Run("symbolic-ref", "refs/heads/next", "refs/heads/release/9")
	for _, refspec := range []string{to(work, "master"), string(work) + ":refs/aliases/trunk", to(work, "stable"), to(work, "next")} {
		s.refuses(string(work), refspec)
	}
	s.refuses("cannot be deleted", ":refs/heads/master")
	s.takes(to(s.landing("main", s.root), "master"))
}

func TestReplaceRefsAndGraftsHaveNoSay(t *testing.T) {
	s := newServer(t)
	direct, landing := s.commit(s.root), s.landing("main", s.root)
	s.refuses("replace ref", string(landing)+":refs/replace/"+string(direct))
	s.takes(to(direct, "a"), to(landing, "b"))
	s.bare.Run("replace", string(direct), string(landing))
	testkit.Must(t, os.WriteFile(filepath.Join(s.bare.Dir, "info", "grafts"), fmt.Appendln(nil, landing, direct), 0o600))
	s.refuses("no landing record", to(direct, "main"))
	s.takes(to(landing, "main"))
	s.refuses("cannot be created", to(direct, "release/1"))
	s.takes(":refs/replace/" + string(direct))
}

func TestTheHookFailsClosed(t *testing.T) {
	s := newServer(t)
	landing := s.landing("main", s.root)
	for words, damage := range map[string][]string{
		"landbot.repo is not set":          {"--remove-section", "landbot"},
		"landbot.branch is not set":        {"--unset-all", "landbot.branch"},
		"landbot.key is not an SSH public": {"landbot.key", "ssh-ed25519 nonsense"},
		"landbot.branches is not one of":   {"landbot.branches", "dev"},
		"landbot.warn is neither":          {"landbot.warn", "maybe"},
	} {
		s.bare.Run(append([]string{"config"}, damage...)...)
		s.refuses(words, to(landing, "main"))
		s.install()
	}
	for name, c := range map[string]struct{ input, env string }{
		"broken input":     {"nonsense\n", "A=1"},
		"a missing object": {line(s.root, landing, "refs/heads/main"), "A=1"},
		"no git":           {line(s.root, s.root, "refs/heads/main"), "PATH=" + t.TempDir()},
	} {
		if out, err := s.runHook(c.input, c.env); err == nil || !strings.Contains(out, "could not be checked") {
			t.Errorf("%s: %v: %s", name, err, out)
		}
	}
}

func TestWarnModeSaysSoAndLetsThePushThrough(t *testing.T) {
	s := newServer(t)
	s.settings.Warn = true
	s.install()
	direct := s.commit(s.root)
	if out := s.takes(to(direct, "main")); !strings.Contains(out, "would be refused") || !strings.Contains(out, string(direct)) {
		t.Errorf("no warning in:\n%s", out)
	}
}

func TestALongUnrecordedPushGetsAShortRefusal(t *testing.T) {
	s := newServer(t)
	history := s.work.Command("fast-import", "--quiet")
	commit := "commit refs/heads/long\ncommitter w <w@example.invalid> 1 +0000\ndata 0\n"
	history.Stdin = strings.NewReader(commit + "from " + string(s.root) + "\n" + strings.Repeat(commit, 1100))
	testkit.Must(t, history.Run())
	if out := s.refuses("There are more", to(s.work.ID("long"), "main")); strings.Count(out, "\n") > 25 {
		t.Errorf("too long:\n%s", out)
	}
}

func TestTheProcessCountDoesNotGrowWithThePush(t *testing.T) {
	s := newServer(t)
	chain := s.landings(60, s.root)
	s.takes(to(chain[59], "staging"))
	processes := func(landed []object.ID) int {
		input := line(s.root, landed[len(landed)-1], "refs/heads/main")
		for i, id := range landed {
			input += line(absent, id, fmt.Sprint("refs/tags/v", i)) + line(absent, id, fmt.Sprint("refs/heads/release/", i))
		}
		trace := filepath.Join(t.TempDir(), "trace")
		if out, err := s.runHook(input, "GIT_TRACE="+trace); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		started, err := os.ReadFile(trace)
		testkit.Must(t, err)
		return strings.Count(string(started), "built-in: git")
	}
	if small, large := processes(chain[:1]), processes(chain); small == 0 || small != large {
		t.Errorf("%d processes for one landing, %d for sixty", small, large)
	}
}

func TestTheHookLinksOnlyWhatItNeeds(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "landbot/cmd/pre-receive").Output()
	testkit.Must(t, err)
	allowed := " landbot/cmd/pre-receive landbot/internal/record/hook landbot/internal/git landbot/internal/git/object landbot/internal/record " +
		"landbot/internal/git/refname landbot/internal/lazy github.com/hiddeco/sshsig github.com/bmatcuk/doublestar/v4 "
	for path := range strings.FieldsSeq(string(out)) {
		if !strings.Contains(allowed, " "+path+" ") && !strings.HasPrefix(path, "golang.org/x/") {
			t.Errorf("the hook links %s", path)
		}
	}
}
