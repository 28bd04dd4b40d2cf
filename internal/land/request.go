package land

import (
	"context"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/land/gate"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// Request is an authorised READY or REVERT, with what its sender knows about it.
type Request struct {
	Key  string
	Epic protocol.EpicID
	SHA  object.ID
	By   string
	Pull Pull
	// Rules are the policy's rules whose user, if they name one, is the pull request's author.
	Rules    []config.Rule
	Briefs   []life.Line  // the epic's briefs and grants, oldest first
	Needs    checks.Needs // what it is to land after
	Approval *record.Approval
	// ClearsTests is set when the approval was written after the tests check had shown its findings.
	ClearsTests bool
	Stored      bool // Key names a stored request, and goes into the record
	Patient     bool // said so lately that its push may still be on the way
	Queued      bool // it passed every check in an earlier pass
	Yielded     bool // it has been set aside before
	// Unknown is why a fact about it could not be read. It is then not judged.
	Unknown error
	// Overdue is set when it has gone without a verdict for too long to keep others waiting.
	Overdue bool
	// Recall is set for a REVERT, which has no sha, rules or briefs.
	Recall *Recall
}

// Recall is the landing that a REVERT line undoes, and why.
type Recall struct {
	Merge  object.ID
	Reason string
}

// Pull is a request's pull request. On the command line it may be no more than a branch.
type Pull struct {
	Number int
	URL    string
	Title  string
	Closed bool
	Merged bool
	Draft  bool
	Base   string
	Branch string // empty: the brief's, else the handoff's
	Fork   bool
}

// PullOf is a forge's pull request as a request's.
func PullOf(pull forge.Pull) Pull {
	return Pull{
		Number: pull.Number, URL: pull.URL, Title: pull.Title, Closed: !pull.Open, Merged: pull.Merged, Draft: pull.Draft,
		Base: pull.Base, Branch: pull.Branch, Fork: pull.Fork,
	}
}

// Stands reports whether the forge still shows a pull request as it was judged.
func (p Pull) Stands(now forge.Pull) bool {
	return p.Closed == !now.Open && p.Draft == now.Draft && p.Base == now.Base
}

// Batch is one pass's work.
type Batch struct {
	Requests []Request // in queue order, any recalls first
	// Heads maps the live head of each open pull request by a listed worker to its number.
	Heads map[object.ID]int
	// Limit, if set, is how many epics may land in one push.
	Limit int
	// Hold lets nothing be tested or land.
	Hold bool
	// Confirm is asked just before the push. It has the forge read again, and says whether the
	// requests still stand. Their checks and reviews are then judged once more.
	Confirm func(ctx context.Context, landing []Request) (bool, error)
	// Doing, if set, is told in a few words of each step that may take a while.
	Doing func(string)
}

func (b Batch) tell(doing string) {
	if b.Doing != nil {
		b.Doing(doing)
	}
}

// Forge answers what git cannot.
type Forge interface {
	gate.CheckReader
	// Protection is what the forge's own rules ask of a pull request into a branch.
	Protection(ctx context.Context, branch string) (approvals int, required []ci.Required, err error)
	// WantsUpToDate reports whether those rules also ask that it hold the branch's tip.
	WantsUpToDate(ctx context.Context, branch string) (bool, error)
	// Reviews fills in all but Required. approvers are the rule's, as the config names them.
	Reviews(ctx context.Context, pull int, sha object.ID, approvers []string) (checks.Reviews, error)
	// ClosedAt lists the workers' pull requests that were closed unmerged at one of the commits.
	ClosedAt(ctx context.Context, commits []object.ID) ([]checks.ClosedPull, error)
}
