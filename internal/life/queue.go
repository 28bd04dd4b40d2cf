package life

import (
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/checks/ci"
	"landbot/internal/git/object"
	"landbot/internal/queue"
)

// Queue is a branch's queue as its last pass saw it. It is stored, so its JSON names never change.
type Queue struct {
	Tip      object.ID     `json:"tip"`
	Chain    []string      `json:"chain,omitempty"`  // request keys
	Trials   []queue.Trial `json:"trials,omitempty"` // of the tip, then of each prefix of Chain
	Runs     []Run         `json:"runs,omitempty"`
	Suspects []Suspect     `json:"suspects,omitempty"`
	MainRed  bool          `json:"main_red,omitempty"`
	Held     string        `json:"held,omitempty"`    // why the watch lets nothing land
	Stalled  string        `json:"stalled,omitempty"` // why the gate gets no verdict, until an admin acts
}

// Run is a run of the gate that is under way, as people follow it.
type Run struct {
	// Key is that of the request whose merge ends the tree under test, or whose proof asks for it.
	// It is empty for the branch itself.
	Key       string          `json:"key,omitempty"`
	Question  checks.Question `json:"question,omitempty"`
	Merges    int             `json:"merges"` // on top of the branch
	Candidate object.ID       `json:"candidate"`
	Branch    string          `json:"branch,omitempty"` // the candidate's; a command's has none
	Started   time.Time       `json:"started"`
	Deadline  time.Time       `json:"deadline"`
	Awaited   []Awaited       `json:"awaited,omitempty"`
	Seen      []string        `json:"seen,omitempty"` // the checks on the candidate, while an awaited one is missing
}

// Awaited is a check that a run waits for.
type Awaited struct {
	Name  string   `json:"name"`
	State ci.State `json:"state"`
	URL   string   `json:"url,omitempty"`
}

// Suspect is a request that failed the gate on top of a green branch, and waits for an alibi.
type Suspect struct {
	Key    string    `json:"key"`
	Failed time.Time `json:"failed"`
	What   string    `json:"what"`
	URL    string    `json:"url,omitempty"`
}

// Only is the queue as it stands with just the requests that stay, and no suspect in its chain.
// What was tested with a merge that has left says nothing about those behind it.
func (q Queue) Only(stays func(key string) bool) Queue {
	q.Suspects = slices.DeleteFunc(slices.Clone(q.Suspects), func(suspect Suspect) bool { return !stays(suspect.Key) })
	left := func(key string) bool { return !stays(key) || q.suspect(key) != nil }
	first := slices.IndexFunc(q.Chain, left)
	if first < 0 {
		return q
	}
	void := q.Chain[first:]
	q.Runs = slices.DeleteFunc(slices.Clone(q.Runs), func(run Run) bool { return run.Question == "" && slices.Contains(void, run.Key) })
	q.Chain, q.Trials = slices.DeleteFunc(slices.Clone(q.Chain), left), q.Trials[:min(len(q.Trials), first+1)]
	return q
}

func (q Queue) suspect(key string) *Suspect {
	if at := slices.IndexFunc(q.Suspects, func(suspect Suspect) bool { return suspect.Key == key }); at >= 0 {
		return &q.Suspects[at]
	}
	return nil
}
