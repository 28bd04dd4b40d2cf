package commands

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/record"
	"landbot/internal/record/audit"
	"landbot/internal/record/keys"
	"landbot/test/recordtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// recordsStory is an admin with a lone landbot program, a config, a server and a clone.
type recordsStory struct {
	t                         *testing.T
	program, config, ownerKey string
	bare, work                *testkit.Git
}

func newRecordsStory(t *testing.T, program string) *recordsStory {
	dir := t.TempDir()
	s := &recordsStory{t: t, program: program, config: filepath.Join(dir, "landbot.yaml"), ownerKey: keys.DefaultPath(dir), work: testkit.NewGit(t)}
	_, err := keys.Signing("", dir)
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(s.config, []byte("signing_key_file: signing_key\nrepos: [{name: acme/toy}]\n"), 0o600))
	owner := s.want(exitOK, "ssh-ed25519 ", "key", "--config", s.config)
	testkit.Must(t, os.WriteFile(s.config, []byte(`data_dir: data
repos:
  - {name: acme/toy, branches: ["release/*"]}
  - {name: "acme/*", protected_tags: ["v*"], override_keys: [`+strings.TrimSpace(owner)+`]}
`), 0o600))
	bare := filepath.Join(dir, "acme", "toy.git")
	s.work.Commit("root", testkit.Files{"a": "1\n"})
	s.work.Run("clone", "-q", "--bare", ".", bare)
	s.work.Run("remote", "add", "origin", bare)
	s.bare = testkit.GitAt(t, bare)
	return s
}

func (s *recordsStory) want(code int, words string, args ...string) string {
	s.t.Helper()
	cmd := exec.Command(s.program, args...)
	cmd.Dir, cmd.Env = s.work.Dir, append(s.work.Command().Env, "LANDBOT_CONFIG=")
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), words) {
		s.t.Fatalf("%q: want exit %d and %q, got %v:\n%s", args, code, words, cmd.ProcessState, out)
	}
	return string(out)
}

// branch commits on top of the server's main.
func (s *recordsStory) branch(files testkit.Files) object.ID {
	s.work.Run("fetch", "-q")
	s.work.Run("checkout", "-q", "--detach", "origin/main")
	return s.work.Commit("work", files)
}

func (s *recordsStory) botKey() string {
	return keys.DefaultPath(filepath.Join(filepath.Dir(s.config), "data"))
}

func (s *recordsStory) land(repo string) object.ID {
	bot, err := keys.Signing("", filepath.Dir(s.botKey()))
	testkit.Must(s.t, err)
	r := recordtest.Epic("main", s.branch(nil))
	r.Repo = repo
	merge := recordtest.Land(s.t, s.work, bot, r, s.bare.ID("main"))
	s.work.Run("push", "-q", "origin", string(merge)+":main")
	return merge
}

func TestRecordCommands(t *testing.T) {
	// With no pre-receive beside it, landbot has to be its own hook.
	program := filepath.Join(t.TempDir(), "landbot")
	// A copy written by this process could still be open in another test's child, and then would not start.
	testkit.Must(t, exec.Command("cp", world.Landbot(t), program).Run())
	for name, story := range map[string]func(*recordsStory){
		"landbot installs itself as the hook": (*recordsStory).installsItself,
		"verify and log":                      (*recordsStory).verifiesAndLists,
		"approve":                             (*recordsStory).approves,
	} {
		t.Run(name, func(t *testing.T) { story(newRecordsStory(t, program)) })
	}
}

func (s *recordsStory) installsItself() {
	s.want(exitError, "--key FILE", "hook", "install", s.bare.Dir)
	s.want(exitError, `no entry for "other/toy"`, "hook", "install", s.bare.Dir, "--config", s.config, "--repo", "other/toy")
	s.want(exitOK, "release/*, main", "hook", "install", s.bare.Dir, "--config", s.config)
	s.land("acme/toy")
	direct := s.branch(nil)
	if out, err := s.work.Try("push", "origin", "HEAD:main"); err == nil || !strings.Contains(out, string(direct)) {
		s.t.Errorf("a direct push: %v\n%s", err, out)
	}
	s.want(exitOK, "only warns", "hook", "install", s.bare.Dir, "--key", s.botKey(), "--warn")
	if out, err := s.work.Try("push", "origin", "HEAD:main"); err != nil || !strings.Contains(out, "would be refused") {
		s.t.Errorf("a direct push under --warn: %v\n%s", err, out)
	}
	s.want(exitOK, "no longer", "hook", "uninstall", s.bare.Dir)
}

func (s *recordsStory) verifiesAndLists() {
	s.work.Run("tag", "v0.9", string(s.branch(testkit.Files{"hotfix": "1\n"})))
	s.want(exitError, "no key to trust", "verify", "--config", s.config)
	renamed := s.land("acme/old")
	tip := s.land("acme/toy")
	s.want(exitRefused, "acme/old", "verify", "--config", s.config)
	s.want(exitOK, "2 verified", "verify", "--config", s.config, "--repo", "acme/toy", "--repo", "acme/old")
	s.want(exitOK, "1 verified", "verify", "--key", s.botKey(), "--since", renamed.Short())
	s.want(exitOK, `"ok":true`, "verify", "main", "-C", s.bare.Dir, "--key", s.botKey(), "--since", string(renamed), "--json")
	s.want(exitRefused, "not a trusted key", "verify", "--key", s.ownerKey)
	s.want(exitRefused, "rewritten", "verify", "--key", s.botKey(), "--since", string(tip)+"^2")
	s.want(exitError, "no branch", "verify", "absent", "--key", s.botKey())
	s.want(exitOK, "unverified  epic  wc-3", "log")
	var newest audit.Entry
	testkit.Must(s.t, json.NewDecoder(strings.NewReader(s.want(exitOK, "", "log", "--json", "--config", s.config))).Decode(&newest))
	if newest.Commit != tip || newest.Record == nil || newest.Record.Epic != "wc-3" {
		s.t.Errorf("log starts with %+v", newest)
	}
	s.work.Run("tag", "v1", string(tip)+"^2")
	s.want(exitRefused, "the tag v1", "verify", "--config", s.config, "--repo", "acme/toy", "--repo", "acme/old")
	direct := s.branch(nil)
	s.work.Run("push", "-q", "origin", "HEAD:main")
	s.want(exitRefused, string(direct), "verify", "--key", s.botKey(), "--since", string(tip))
}

func (s *recordsStory) approves() {
	sha := s.work.ID("HEAD")
	approve := []string{"approve", "--key", s.ownerKey, "--repo", "acme/toy", "wc-3"}
	s.want(exitError, "not a full sha", append(approve, sha.Short())...)
	words := strings.Fields(s.want(exitOK, "EPIC wc-3 APPROVE "+string(sha)+" SIG ", append(approve, strings.ToUpper(string(sha)))...))
	owner, err := keys.Public(s.ownerKey)
	if err != nil || len(words) != 6 || !record.VerifyApproval(owner, "acme/toy", "wc-3", sha, words[5]) {
		s.t.Errorf("%q does not verify: %v", words, err)
	}
}
