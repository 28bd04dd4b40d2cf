package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"landbot/internal/config"
	"landbot/test/testkit"
)

func runConfigCommand(build func(*configFile) *cobra.Command, args ...string) error {
	cmd := build(&configFile{flag: "landbot.yaml"})
	cmd.SetArgs(append([]string{}, args...))
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	return cmd.Execute()
}

func TestInitInAnEmptyFolderPassesConfigCheckAndNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := runConfigCommand(newConfigCommand, "check"); err == nil {
		t.Error("config check passed with no config")
	}
	testkit.Must(t, runConfigCommand(newInitCommand))
	testkit.Must(t, runConfigCommand(newConfigCommand, "check"))
	if err := runConfigCommand(newInitCommand); err == nil || !strings.Contains(err.Error(), "exists") {
		t.Errorf("a second init gave %v", err)
	}
}

func TestInitReadsTheCheckout(t *testing.T) {
	checkout := testkit.NewGit(t)
	checkout.Run("remote", "add", "origin", "https://alice:hunter2@git.example.com/forge/acme/wordcount.git")
	checkout.Commit("start", testkit.Files{"control-room.json": `{"integration_branch": "trunk"}`, "src/a": ""})
	t.Chdir(filepath.Join(checkout.Dir, "src"))
	testkit.Must(t, runConfigCommand(newInitCommand, "--workers", "alice,renovate[bot]", "--owners", "dave"))
	text, err := os.ReadFile("landbot.yaml")
	testkit.Must(t, err)
	cfg, err := config.Parse("landbot.yaml", text, strings.ToLower)
	testkit.Must(t, err)
	repo := cfg.Find("acme/wordcount", "trunk")
	if repo == nil || repo.BranchPrefix != "claude/" || len(repo.Workers) != 2 || cfg.Forges[repo.Forge].URL != "https://git.example.com/forge" {
		t.Errorf("init wrote:\n%s", text)
	}
}

func TestInitGuessesFromAnSSHOrigin(t *testing.T) {
	for _, origin := range []string{"git@github.com:acme/a.git", "ssh://git@github.com:22/acme/a"} {
		if server, repo := splitOrigin(origin); server != "https://github.com" || repo != "acme/a" {
			t.Errorf("%s gave %s and %s", origin, server, repo)
		}
	}
}
