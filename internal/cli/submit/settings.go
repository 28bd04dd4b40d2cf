package submit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"

	"landbot/internal/checks"
	"landbot/internal/cli/reponame"
	"landbot/internal/config"
)

// settings are what files in the checkout say of the repository. Each may be empty.
type settings struct {
	branch string // the integration branch
	prefix string
	layout checks.Layout
	config []config.Repo // the entries that govern the repository
}

// readControlRoom goes without a file that it cannot read, since all that it says has a default.
func readControlRoom(top string) settings {
	content, err := os.ReadFile(filepath.Join(top, "control-room.json"))
	file := struct {
		Branch     string `json:"integration_branch"`
		Prefix     string `json:"branch_prefix"`
		HandoffDir string `json:"handoff_dir"`
		RunsDir    string `json:"runs_dir"`
	}{Prefix: "claude/"} // the protocol's default
	if err != nil || json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &file) != nil {
		return settings{}
	}
	folder := func(name string) string {
		if name == "" {
			return ""
		}
		return path.Clean(name)
	}
	return settings{branch: file.Branch, prefix: file.Prefix, layout: checks.Layout{HandoffDir: folder(file.HandoffDir), RunsDir: folder(file.RunsDir)}}
}

// readSettings adds what a landbot config says of the repository with this name.
func (s *submission) readSettings(name string) (settings, error) {
	found := readControlRoom(s.git.Dir())
	file := s.configFile()
	if file == "" {
		return found, nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return found, err
	}
	// A worker has none of the server's secrets, and needs none of them.
	cfg, err := config.Parse(file, content, func(name string) string { return cmp.Or(os.Getenv(name), "unset-in-a-workers-shell") })
	if err != nil {
		s.tell("Going on without %s, which does not load here; `landbot config check` says why.", file)
		return found, nil //nolint:nilerr // it may name files that only the server has
	}
	found.config = reponame.Entries(cfg, name)
	if len(found.config) == 0 && s.Print { // without a forge, a path says little about the name
		found.config = reponame.Entries(cfg, reponame.Sole(cfg))
	}
	if len(found.config) > 0 {
		found.prefix = found.config[0].BranchPrefix
	}
	return found, nil
}

func (s *submission) configFile() string {
	if s.Config != "" {
		return s.Config
	}
	for _, folder := range []string{s.Dir, s.git.Dir()} {
		file := filepath.Join(folder, "landbot.yaml")
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	return ""
}

// entryFor is the config's entry that lands on a branch, or nil.
func (s settings) entryFor(branch string) *config.Repo {
	for i := range s.config {
		if s.config[i].HasBranch(branch) {
			return &s.config[i]
		}
	}
	return nil
}
