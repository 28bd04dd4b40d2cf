package checks

import "fmt"

// secrets: no commit adds a credential. A later commit that removes it does not unpublish it.
func secrets(f Facts) []Finding {
	if f.Approved || f.stacked() {
		return nil
	}
	var findings []Finding
	for _, leak := range f.Work.Leaks {
		where := "its message"
		if leak.Path != "" {
			where = shown(leak.Path)
		}
		if leak.Line > 0 {
			where += fmt.Sprintf(", line %d", leak.Line)
		}
		findings = append(findings, Finding{
			Check: Secrets, Path: leak.Path,
			Message: fmt.Sprintf("Commit %s adds a credential (%s) in %s.", leak.Commit.Short(), leak.Rule, where),
			Fix: fmt.Sprintf("Have it revoked, rewrite the branch so that no commit holds it, and write a new READY line. "+
				"For a false alarm, an owner can %s.", approving(f)),
		})
	}
	return findings
}
