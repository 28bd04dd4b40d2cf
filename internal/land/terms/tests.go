package terms

import (
	"path"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/life"
)

// Tests gives what the tests check asks under the rule that applies, which may be nil, and the
// briefs in force. It reports false if the check does not apply.
func Tests(policy *config.Repo, rule *config.Rule, assigned life.Assigned) (checks.TestPolicy, bool) {
	if policy.Tests == nil || rule != nil && rule.NoTests {
		return checks.TestPolicy{}, false
	}
	tests := checks.TestPolicy{
		Paths: policy.Tests.Paths, RedFirst: policy.Tests.RedFirst, ApproveEdits: policy.Tests.ApproveEdits,
		Reports: !policy.Gate.Reports.Empty(),
	}
	if policy.IgnoresAny() {
		tests.Ignores = policy.Ignores
	}
	if rule != nil {
		tests.RedFirst = rule.RedFirst
	}
	for _, pattern := range assigned.Grants.Allow {
		if !strings.Contains(pattern, "*") {
			tests.Granted = append(tests.Granted, path.Clean(strings.TrimLeft(pattern, "/")))
		}
	}
	return tests, true
}
