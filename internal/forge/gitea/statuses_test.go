package gitea

import (
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
)

func TestWhatAStatusAmountsTo(t *testing.T) {
	const link = "https://git.example.invalid/a/b/actions/runs/7/jobs/0"
	bob := &sdk.User{ID: 5, UserName: "bob"}
	for name, row := range map[string]struct {
		dialect dialect
		status  sdk.Status
		want    forge.Check
	}{
		"a user's, named like a job": {giteaDialect, sdk.Status{Context: "ci / test (1.2) (pull_request)", State: "success", Creator: bob},
			forge.Check{Job: "ci / test (1.2)", From: "bob", State: forge.Success}},
		"brackets that hold no event": {giteaDialect, sdk.Status{Context: "ci / test (linux)", State: "failure", Description: "Has been cancelled"},
			forge.Check{State: forge.Failure}},
		"cancelled": {giteaDialect, sdk.Status{Context: "ci / test (push)", State: "failure", Description: "Has been cancelled"},
			forge.Check{Job: "ci / test", Suite: "/actions/runs/7", State: forge.Errored}},
		"a description raises no state": {giteaDialect, sdk.Status{Context: "ci / test (push)", State: "failure", Description: "Has been skipped"},
			forge.Check{Job: "ci / test", Suite: "/actions/runs/7", State: forge.Failure}},
		"a step's token, should a server name it": {giteaDialect, sdk.Status{Context: "x", State: "success", Creator: &sdk.User{ID: -2, UserName: "gitea-actions"}},
			forge.Check{State: forge.Success}},
		"a warning on Gitea":   {giteaDialect, sdk.Status{Context: "x", State: "warning"}, forge.Check{State: forge.Skipped}},
		"a warning on Forgejo": {forgejoDialect, sdk.Status{Context: "x", State: "warning"}, forge.Check{State: forge.Errored}},
	} {
		row.status.TargetURL, row.want.URL, row.want.Name = link, link, row.status.Context
		if got := (&Forge{dialect: row.dialect}).toCheck(&row.status); got != row.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, row.want)
		}
	}
}
