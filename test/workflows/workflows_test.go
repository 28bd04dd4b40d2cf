package workflows

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"landbot/internal/config"
	"landbot/internal/land/gate"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func TestTheDocsWorkflowsWork(t *testing.T) {
	t.Run("each passes actionlint", func(t *testing.T) {
		actionlint := testkit.Program(t, "actionlint", "run the test under scripts/with-tools actionlint")
		files, err := filepath.Glob(inDocs("workflows/*"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no workflow was found: %v", err)
		}
		if said, err := exec.CommandContext(t.Context(), actionlint, files...).CombinedOutput(); err != nil {
			t.Errorf("actionlint: %v\n%s", err, said)
		}
	})

	t.Run("GitHub's answers the config beside it", func(t *testing.T) {
		var workflow struct {
			On   map[string]struct{ Branches []string }
			Jobs map[string]struct{ Name string }
		}
		testkit.Must(t, yaml.Unmarshal(read(t, "workflows/github.yml"), &workflow))
		policy := documentedPolicy(t)
		if _, runs := workflow.On["pull_request"]; !runs {
			t.Error("it does not run on pull requests")
		}
		branch := policy.Branches[0]
		for _, pushed := range []string{branch, gate.SampleCandidate(branch), gate.SampleCandidate(branch + gate.WatchSuffix)} {
			// As in GitHub's filters, * stops at a slash and ** does not.
			if !slices.ContainsFunc(workflow.On["push"].Branches, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, pushed) }) {
				t.Errorf("it does not run on %s", pushed)
			}
		}
		var reported []config.Check
		for id, job := range workflow.Jobs {
			reported = append(reported, config.Check{Name: cmp.Or(job.Name, id), From: githubtest.Actions})
		}
		for key, checks := range map[string][]config.Check{"required_checks": policy.RequiredChecks, "gate": policy.Gate.Checks, "watch": policy.Watch.Checks} {
			if !slices.Equal(checks, reported) {
				t.Errorf("%s waits for %v, and the workflow reports %v", key, checks, reported)
			}
		}
	})
}

func inDocs(name string) string { return filepath.Join(testkit.Root(), "docs", "admin", name) }

func read(t *testing.T, name string) []byte {
	text, err := os.ReadFile(inDocs(name))
	testkit.Must(t, err)
	return text
}

// documentedPolicy is the entry under repos that github.md gives for the workflow.
func documentedPolicy(t *testing.T) config.Repo {
	entry := regexp.MustCompile("(?s)```yaml\n(repos:.*?)```").FindSubmatch(read(t, "github.md"))
	if entry == nil {
		t.Fatal("github.md has no config that starts with repos")
	}
	const forges = "forges: {github: {kind: github, url: 'https://github.com', app_id: 1, private_key: k, webhook_secret: s}}\n"
	cfg, err := config.Parse("github.md", append([]byte(forges), entry[1]...), func(string) string { return "" })
	testkit.Must(t, err)
	return cfg.Repos[0]
}
