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
