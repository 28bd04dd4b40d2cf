package status

import (
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/internal/store"
)

// Status is where everything stands. Its JSON is the public API; no list in it is ever null.
type Status struct {
	Now    time.Time     `json:"now"`
	Totals Totals        `json:"totals"`
	Needs  []Need        `json:"needs_you"`
	Counts map[State]int `json:"counts"` // of the active epics in Repos, whatever the page or state asked for
	Repos  []RepoStatus  `json:"repos"`
	Epics  []Epic        `json:"epics"` // one page: the active ones, then the rest, newest first

	Page    int  `json:"page"`
	PerPage int  `json:"per_page"`
	More    bool `json:"more"` // another page follows
}

// Totals is the four figures at the top of the dashboard and of `landbot status`.
type Totals struct {
	NeedsYou    int `json:"needs_you"`
	Landing     int `json:"landing"`
	Stuck       int `json:"stuck"`
	LandedToday int `json:"landed_today"` // since midnight UTC
}

// State is where an epic stands.
type State string

// The states of an epic.
const (
	Blocked   State = "blocked"
	Waiting   State = "waiting"
	Testing   State = "testing" // queued, and inside a prefix that the gate is running
	Queued    State = "queued"
	Reverted  State = "reverted"
	Dropped   State = "dropped" // it landed, and is no longer on the branch
	Returned  State = "returned"
	Working   State = "working"
	Paused    State = "paused"
	Landed    State = "landed"
	Passed    State = "passed" // in observe mode
	Cancelled State = "cancelled"
)

// States is every state, the active ones in the order in which their epics are listed.
var States = []State{Blocked, Waiting, Testing, Queued, Reverted, Dropped, Returned, Working, Paused, Landed, Passed, Cancelled}

// Landing and Stuck are no states: in a query, each stands for several.
const (
	Landing State = "landing"
	Stuck   State = "stuck"
)

// Members lists the states that a query for this one means.
func (s State) Members() []State {
	switch s {
	case Landing:
		return []State{Testing, Queued}
	case Stuck:
		return []State{Blocked, Waiting, Reverted, Dropped, Returned}
	}
	return []State{s}
}

// Filters is all that a query's state may be.
var Filters = append([]State{Landing, Stuck}, States...)

// Active reports whether more is expected of an epic in this state.
func (s State) Active() bool { return life.EpicState(s).Active() }

// Epic is one epic's row. An epic with several open requests has one for each.
type Epic struct {
	Repo     string            `json:"repo"`
	ID       protocol.EpicID   `json:"epic"`
	State    State             `json:"state"`
	Since    time.Time         `json:"since"`
	Branch   string            `json:"branch,omitempty"` // that it is for
	Title    string            `json:"title,omitempty"`
	Worker   string            `json:"worker,omitempty"`
	Session  string            `json:"session,omitempty"`
	Number   int               `json:"number,omitempty"` // of its pull request
	PullURL  string            `json:"pull_url,omitempty"`
	SHA      object.ID         `json:"sha,omitempty"`      // of its newest READY
	Position int               `json:"position,omitempty"` // in its queue now, from 1
	Checks   []checks.ID       `json:"checks,omitempty"`   // behind waiting, returned or reverted
	Reason   string            `json:"reason,omitempty"`   // of blocked; a worker's text
	Returns  int               `json:"returns,omitempty"`  // in a row
	Stopped  bool              `json:"stopped,omitempty"`  // after max_returns
	Proof    *record.Proof     `json:"proof,omitempty"`    // of landed
	Merge    object.ID         `json:"merge,omitempty"`    // of landed, reverted and dropped
	Suspect  bool              `json:"suspect,omitempty"`  // it failed the gate, and waits for an alibi
	After    []protocol.EpicID `json:"after,omitempty"`    // the unlanded epics that its request waits for
	Collides []int             `json:"collides,omitempty"` // the open pull requests that its own conflicts with

	key string // of the request that its state comes from, if any
}

// NeedKind says why a person is needed.
type NeedKind string

// The kinds of need.
const (
	NeedFailing    NeedKind = "failing"
	NeedUnrecorded NeedKind = "unrecorded"
	NeedMainRed    NeedKind = "main-red"
	NeedGate       NeedKind = "gate-stalled"
	NeedAdmin      NeedKind = "admin"
	NeedNameTaken  NeedKind = "name-taken"
	NeedPaused     NeedKind = "paused"
	NeedFence      NeedKind = "fence"
	NeedTests      NeedKind = "tests"
	NeedStopped    NeedKind = "stopped"
	NeedBlocked    NeedKind = "blocked"
	NeedReview     NeedKind = "review"
	NeedDecision   NeedKind = "decision"
	NeedSlow       NeedKind = "slow"
)

// Need is something that will not move until a person acts.
type Need struct {
	Kind    NeedKind        `json:"kind"`
	Repo    string          `json:"repo"`
	Branch  string          `json:"branch,omitempty"`
	Epic    protocol.EpicID `json:"epic,omitempty"`
	Since   time.Time       `json:"since,omitzero"`
	Message string          `json:"message"`           // may hold a user's text
	Fix     string          `json:"fix"`               // what to do
	Command string          `json:"command,omitempty"` // the command or line that Fix speaks of
	URL     string          `json:"url,omitempty"`
}

// Repo is a served repository.
type Repo struct {
	Name    string `json:"name"` // in lower case
	Forge   string `json:"forge"`
	Observe bool   `json:"observe"`
	// SignedApprovals is set where only `landbot approve` can write an approval.
	SignedApprovals bool   `json:"-"`
	ConfigPath      string `json:"-"`
	KeyFlags        string `json:"-"` // make `landbot verify` trust what the server does
}

// RepoStatus is where a repository stands.
type RepoStatus struct {
	Repo
	Paused   bool           `json:"paused"`
	Pause    store.Pause    `json:"pause,omitzero"` // while it holds
	Health   store.Health   `json:"health"`
	Branches []BranchStatus `json:"lanes"`
}

// BranchStatus is one branch and its queue.
type BranchStatus struct {
	Branch string    `json:"branch"`
	Tip    object.ID `json:"tip"`
	Trial  Trial     `json:"trial,omitempty"` // of the tip
	Red    bool      `json:"red"`
	Held   string    `json:"held,omitempty"` // why the watch lets nothing land
	Queue  []Entry   `json:"queue"`
	// Suspects failed the gate and wait for an alibi. Blamed have lately been refused for it.
	Suspects []Entry `json:"suspects,omitempty"`
	Blamed   []Entry `json:"blamed,omitempty"`
}

// Entry is one merge in a queue.
type Entry struct {
	Epic    protocol.EpicID `json:"epic"`
	SHA     object.ID       `json:"sha"`
	State   State           `json:"state"`           // in a queue: testing, queued or waiting
	Trial   Trial           `json:"trial,omitempty"` // of the prefix that ends with this merge
	Title   string          `json:"title,omitempty"`
	PullURL string          `json:"pull_url,omitempty"`
	Since   time.Time       `json:"since"` // when its READY was heard, or it was blamed

	key string
}

// Trial is what the gate knows of a tree. It is empty for one that has had no run.
type Trial string

// The trials.
const (
	Running      Trial = "running"
	Green        Trial = "green"
	Red          Trial = "red"
	Inconclusive Trial = "inconclusive"
)
