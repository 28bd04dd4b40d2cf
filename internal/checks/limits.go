package checks

import "fmt"

// The limits on what one READY brings, over all its commits. They keep the time and the memory of a
// check in bounds, whatever a few small objects claim to stand for.
const (
	MaxCommits = 10_000
	// MaxPaths counts each path and folder once for each commit that changes it. A merge counts
	// what it changes in the parent that it is nearest to.
	MaxPaths = 200_000
	// MaxMergedPaths is MaxPaths for what merges change in all their parents.
	MaxMergedPaths = 5_000_000
	MaxPathBytes   = 32 << 20
	MaxDepth       = 500
	MaxTreeBytes   = 1 << 30 // of the folders that are compared
	// MaxFileBytes counts each version of a file that a commit writes or replaces.
	MaxFileBytes = 4 << 30
	// MaxRunsBytes limits the run files that a handoff lists.
	MaxRunsBytes = 16 << 20
	// MaxFailures limits the results in those that neither passed nor were skipped. Each may become a finding.
	MaxFailures = 50_000
)

// Excess is work that is past one of those limits. As an error, it refuses the READY.
type Excess string

// The excesses.
var (
	ManyCommits  = Excess(fmt.Sprintf("It brings more than %d commits.", MaxCommits))
	ManyPaths    = Excess(fmt.Sprintf("Its commits change more than %d paths in all.", MaxPaths))
	ManyMerged   = Excess(fmt.Sprintf("Its merges change more than %d paths in all.", MaxMergedPaths))
	LongPaths    = Excess(fmt.Sprintf("The names of the paths that it changes take more than %d MiB.", MaxPathBytes>>20))
	DeepPaths    = Excess(fmt.Sprintf("It changes a path that is more than %d folders deep.", MaxDepth))
	LargeRuns    = Excess(fmt.Sprintf("The run files that its handoff lists take more than %d MiB in all.", MaxRunsBytes>>20))
	ManyFailures = Excess(fmt.Sprintf("The run files that its handoff lists hold more than %d failed results in all.", MaxFailures))
	LargeTrees   = Excess("The folders that it changes list too many names.")
	LargeFiles   = Excess(fmt.Sprintf("Its commits write or replace more than %d GiB of files.", MaxFileBytes>>30))
)

func (e Excess) Error() string { return string(e) }

// Finding is the only one that such work gets, since no check has read it.
func (e Excess) Finding() Finding {
	finding := Finding{
		Check: Merge, Message: "This is too large for landbot to check. " + string(e),
		Fix: "Split it into several epics, or squash its commits. An owner can land it as it is with `landbot override`.",
	}
	if e == LargeRuns || e == ManyFailures {
		finding.Check, finding.Fix = Run, "List only the newest run under runs in the handoff, and "+sayAgain
	}
	return finding
}
