// Package testreport reads what a test runner says about a run, and compares two runs. It does no I/O.
package testreport

// Status is how a test ended.
type Status string

// The statuses. They are stored, so their values never change.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Test is one test, together with its subtests and parameters.
type Test struct {
	Group  string `json:"group,omitempty"` // a Go package, or a JUnit class
	Name   string `json:"name"`
	Status Status `json:"status"`
	Output string `json:"output,omitempty"` // its own, if it failed
}

// ID is the name by which people and the config know a test, such as toy.TestAdd.
func (t Test) ID() string {
	if t.Group == "" {
		return t.Name
	}
	return t.Group + "." + t.Name
}

// Breakage is a group that failed with no test to answer for it, as when it does not build.
type Breakage struct {
	Group  string `json:"group"`
	Output string `json:"output,omitempty"`
}

// Report is all that the reports of one run say.
type Report struct {
	Tests  []Test     `json:"tests"` // by Group, then by Name, each once
	Broken []Breakage `json:"broken,omitempty"`
}

// With lists the tests that ended in one way. A nil report has none.
func (r *Report) With(status Status) []Test {
	if r == nil {
		return nil
	}
	var tests []Test
	for _, test := range r.Tests {
		if test.Status == status {
			tests = append(tests, test)
		}
	}
	return tests
}
