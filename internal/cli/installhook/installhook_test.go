package installhook

import (
	"strings"
	"testing"

	"landbot/internal/git/refname"
)

func TestHookGuardsABranchThatExists(t *testing.T) {
	for name, row := range map[string]struct {
		patterns, branches, head string
		configured               bool
		want                     string // or the words of the error
	}{
		"main, if it is there":                   {"", "main develop", "develop", false, "main"},
		"else the default branch":                {"", "master work", "master", false, "master"},
		"both, in an empty repository":           {"", "", "master", false, "main master"},
		"only what is given, there":              {"trunk", "", "master", true, "trunk"},
		"an earlier install's main is put right": {"main", "master", "master", false, "main master"},
		"a pattern may match later":              {"release/*", "master", "master", true, "release/*"},
		"the config is not guessed past":         {"main", "master", "master", true, "its default branch is master"},
		"nor is a repository with neither":       {"", "work", "master", false, "name the branch to protect"},
	} {
		var refs []string
		for branch := range strings.FieldsSeq(row.branches) {
			refs = append(refs, refname.Branch(branch))
		}
		got, err := chooseBranches(strings.Fields(row.patterns), refs, refname.Branch(row.head), row.configured)
		if strings.Join(got, " ") != row.want && (err == nil || !strings.Contains(err.Error(), row.want) || len(row.want) < 20) {
			t.Errorf("%s: %q and %v, want %q", name, got, err, row.want)
		}
	}
}
