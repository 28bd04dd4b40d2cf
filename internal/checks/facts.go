package checks

import (
	"path"
	"slices"
	"strings"

	"landbot/internal/checks/ci"
	"landbot/internal/checks/hazard"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

// Facts is all that the checks know about one READY. Nothing in it is fetched lazily.
type Facts struct {
	Epic     protocol.EpicID
	SHA      object.ID
	Base     string // the integration branch
	Policy   Policy
	Pull     Pull
	Head     HeadFacts
	After    Needs
	Work     Work
	Merge    MergeFacts
	Guarded  GuardFacts
	Approved bool // an owner approved this sha
	CI       []ci.Result
	Reviews  Reviews
}

// Policy is what the server's config, and a brief, ask of this READY.
type Policy struct {
	Layout           Layout
	BranchPrefix     string
	EvidenceRequired bool
	Results          []string
	Fence            scope.Set
	SignedApprovals  bool
	Rule             *scope.Scope // of the first rule that matches; nil under a brief
	Assigned         *scope.Scope // what a brief or grants allow
	BriefLimit       scope.Set
	BriefBranch      string
	Guards           Guards
	Approvals        int      // approving reviews that the rule asks for
	Approvers        []string // who must give those; if empty, any writer
}

// Guards says which checks on the change itself are on.
type Guards struct {
	Undo        bool
	Files       bool
	MaxFileSize int64
}

// Layout says where evidence is kept.
type Layout struct{ HandoffDir, RunsDir string }

// HandoffPath is where an epic's handoff belongs.
func (l Layout) HandoffPath(epic protocol.EpicID) string {
	return path.Join(l.HandoffDir, string(epic)+".json")
}

// RunPath is where a run's file belongs.
func (l Layout) RunPath(id string) string { return path.Join(l.RunsDir, id+".json") }

// HandoffOf names the epic whose handoff a file is.
func (l Layout) HandoffOf(file string) (protocol.EpicID, bool) {
	name, isJSON := strings.CutSuffix(path.Base(file), ".json")
	if !isJSON || path.Dir(file) != l.HandoffDir {
		return "", false
	}
	return protocol.ParseEpicID(name)
}

// IsHandoff reports whether a file is this epic's handoff.
func (l Layout) IsHandoff(file string, epic protocol.EpicID) bool {
	owner, found := l.HandoffOf(file)
	return found && owner.Is(epic)
}

// IsRun reports whether a file is a run file.
func (l Layout) IsRun(file string) bool {
	return strings.HasSuffix(file, ".json") && path.Dir(file) == l.RunsDir
}

// IsEvidence reports whether a file is this epic's handoff or a run file.
func (l Layout) IsEvidence(file string, epic protocol.EpicID) bool {
	return l.IsRun(file) || l.IsHandoff(file, epic)
}

// Pull is the pull request, or on the command line the branch that stands for one.
type Pull struct {
	Closed bool
	Draft  bool
	Base   string
	Branch string
	Fork   bool // Branch is in another repository
}

// HeadFacts compares the sha with the pull request's live head.
type HeadFacts struct {
	Known          bool         // the repository has the sha, and it is a commit
	Live           object.ID    // empty if the branch is gone
	OnlyMergedBase bool         // Live descends from the sha, and merging either gives the same tree
	Stacked        []int        // open pull requests whose unlanded heads the sha contains
	Closed         []ClosedPull // those that were closed unmerged at a commit below the sha that it brings
	// MustBeCurrent is set when the forge's rules want work to hold all that has landed.
	MustBeCurrent bool
	Outdated      bool // it must be current and is not, and no gate tests its merge instead
}

// ClosedPull is a pull request that was closed without landing.
type ClosedPull struct {
	Number int
	Branch string
	Epics  []protocol.EpicID // that it speaks of
}

// Work is what the sha itself holds, whatever it is merged onto.
type Work struct {
	Changes     []object.Change // from the merge base
	Handoff     HandoffFile
	Runs        []RunFile
	LaneReached bool            // the handoff's lane.head is the sha or its ancestor
	SinceLane   []object.Change // from lane.head
	Leaks       []Leak
	LFSPointers []string // new ones, in a pull request from a fork
}

// HandoffFile is the epic's handoff at the sha.
type HandoffFile struct {
	Path     string
	Missing  bool
	Content  *protocol.Handoff // nil if it cannot be read
	Problems []string
}

// RunFile is a run that the handoff lists.
type RunFile struct {
	ID      string
	Path    string
	Content *protocol.Run // nil if it cannot be read
	Problem string
}

// Leak is where a commit adds a credential.
type Leak struct {
	Commit object.ID
	Path   string
	Line   int
	Rule   string
}

// GuardFacts is what the guards that are on have found. What the branch has already is left out.
type GuardFacts struct {
	Undone     []Undone
	Markers    []hazard.Markers
	Twins      []hazard.Twins
	Oversized  []Oversized
	Escapes    []hazard.Escape
	Attributes []hazard.Attribute
	OwnRuns    []string // of the run files that the merge changes, those that this epic landed earlier
}

// Reviews is how the pull request's reviews stand.
type Reviews struct {
	Objectors   []string // writers and Apps whose request for changes stands
	Approvals   int      // of this sha, by writers and by the Apps that the rule lists
	ByApprovers int      // those of them that are by the rule's approvers
	Discounted  []string // who else approved it: other Apps, and whoever asked an agent for the work
	Required    int      // of Approvals, by the rule or by the forge
}

// touched lists each change that the work or its merge makes. A path can appear twice.
func (f Facts) touched() []object.Change {
	if f.stacked() {
		return f.Work.Changes
	}
	return slices.Concat(f.Work.Changes, f.Merge.Changes)
}

// stacked work cannot be told from its predecessor's by merging it, so its merge is judged later.
func (f Facts) stacked() bool { return len(f.Head.Stacked) > 0 || len(f.After.Awaited()) > 0 }

// Guarding says which guards can find anything, and so need their facts.
func (f Facts) Guarding() Guards {
	if f.Approved || f.stacked() {
		return Guards{}
	}
	return f.Policy.Guards
}

func (f Facts) needsEvidence() bool {
	return f.Policy.EvidenceRequired || slices.ContainsFunc(f.Work.Changes, func(c object.Change) bool {
		return f.Policy.Layout.IsHandoff(c.Path, f.Epic)
	})
}

// recordedLane is the handoff's lane, if evidence applies and there is one to judge.
func (f Facts) recordedLane() *protocol.Lane {
	content := f.Work.Handoff.Content
	if !f.needsEvidence() || content == nil || content.Lane == nil || content.Lane.Head == "" {
		return nil
	}
	return content.Lane
}
