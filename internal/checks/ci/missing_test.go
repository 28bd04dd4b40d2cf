package ci

import "testing"

func TestWhenAMissingCheckSeemsMisnamed(t *testing.T) {
	for name, row := range map[string]struct {
		required             string
		seen                 []Check
		passedOver, misnamed bool
	}{
		"nothing has come":                {"ci/test", nil, false, false},
		"another job is under way":        {"ci/test", []Check{{Name: "CI / test", State: Success}, {Name: "lint", State: Queued}}, false, false},
		"only another job ran":            {"ci/test", []Check{{Name: "ci/lint", State: Success}}, true, false},
		"another workflow's job ran":      {"ci/test", []Check{{Name: "e2e/test", State: Success}}, true, false},
		"case, spaces and an event":       {"ci/test", []Check{{Name: "CI / test (push)", Job: "CI / test", State: Failure}}, true, true},
		"it is reported with no workflow": {"ci / test", []Check{{Name: "test", State: Success}}, true, true},
		"it is required with none":        {"test", []Check{{Name: "ci / test (push)", Job: "ci / test", State: Success}}, true, true},
		"names with no letters":           {"/", []Check{{Name: "-", State: Success}}, true, false},
		"only the producer differs":       {"ci/test", []Check{{Name: "ci/test", State: Success}}, true, false},
		"and that under its job's name":   {"ci / test", []Check{{Name: "ci / test (push)", Job: "ci / test", State: Success}}, true, false},
	} {
		result := Evaluate([]Required{{Name: row.required, From: "ci"}}, row.seen)[0]
		if result.PassedOver() != row.passedOver || result.Misnamed() != row.misnamed {
			t.Errorf("%s: passed over %t, misnamed %t", name, result.PassedOver(), result.Misnamed())
		}
	}
}
