package commands

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/test/testkit"
)

func TestInitInAnEmptyFolderPassesConfigCheckAndNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	if err := runIn(t, dir, io.Discard, "config", "check"); err == nil {
		t.Error("config check passed with no config")
	}
	testkit.Must(t, runIn(t, dir, io.Discard, "init"))
	testkit.Must(t, runIn(t, dir, io.Discard, "config", "check"))
	if err := runIn(t, dir, io.Discard, "init"); err == nil || !strings.Contains(err.Error(), "exists") {
		t.Errorf("a second init gave %v", err)
	}
}

func TestInitReadsTheCheckout(t *testing.T) {
	checkout := testkit.NewGit(t)
	checkout.Run("remote", "add", "origin", "https://alice:hunter2@git.example.com/forge/acme/wordcount.git")
	checkout.Commit("start", testkit.Files{"control-room.json": `{"integration_branch": "trunk"}`, "src/a": ""})
	dir := filepath.Join(checkout.Dir, "src")
	testkit.Must(t, runIn(t, dir, io.Discard, "init", "--workers", "alice,renovate[bot]", "--owners", "dave"))
	text, err := os.ReadFile(filepath.Join(dir, "landbot.yaml"))
	testkit.Must(t, err)
	cfg, err := config.Parse("landbot.yaml", text, strings.ToLower)
	testkit.Must(t, err)
	repo := cfg.Find("acme/wordcount", "trunk")
	if repo == nil || repo.BranchPrefix != "claude/" || len(repo.Workers) != 2 || cfg.Forges[repo.Forge].URL != "https://git.example.com/forge" {
		t.Errorf("init wrote:\n%s", text)
	}
}

func TestInitProposesAGateThatIsOffUntilAskedFor(t *testing.T) {
	checkout := testkit.NewGit(t)
	checkout.Run("remote", "add", "origin", "https://git.example.com/acme/toy.git")
	checkout.Commit("start", testkit.Files{"go.mod": "module toy\n", "src/toy_test.go": "package toy\n"})
	write := func(args ...string) (path, said string) {
		var out strings.Builder
		path = filepath.Join(t.TempDir(), "landbot.yaml")
		testkit.Must(t, runIn(t, filepath.Join(checkout.Dir, "src"), &out, append([]string{"init", "--config", path}, args...)...))
		return path, out.String()
	}
	load := func(path string) config.Repo {
		cfg, err := config.Load(path)
		testkit.Must(t, err)
		return cfg.Repos[0]
	}

	path, said := write()
	if repo := load(path); repo.Gate != nil || repo.Fence.Match("go.work") || !repo.Guards.Undo || !repo.Guards.Files {
		t.Errorf("want the guards and no more, got %+v", repo)
	}
	if !strings.Contains(said, "Found a Go module") || !strings.Contains(said, "sed -i 's/^#>//' "+path) {
		t.Errorf("init said:\n%s", said)
	}

	path, _ = write("--gate")
	if repo := load(path); repo.Gate == nil || !strings.HasPrefix(repo.Gate.Command, "go test") || repo.Tests == nil {
		t.Errorf("--gate gave %+v", repo)
	}
	err := runIn(t, checkout.Dir, io.Discard, "init", "--gate", "--repo", "acme/other")
	if err == nil || !strings.Contains(err.Error(), "found no") {
		t.Errorf("in another repository's checkout, --gate gave %v", err)
	}
}
