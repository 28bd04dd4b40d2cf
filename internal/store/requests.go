package store

import (
	"context"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/report"
)

// Request is one READY, and what became of it.
type Request struct {
	ID   int64  `json:"-"`
	Repo string `json:"-"`
	// Answer is all that its reply says. Change it through Tx.Move.
	report.Answer

	Number  int    `json:"number"` // of the pull request
	PullURL string `json:"pull_url,omitempty"`
	Author  string `json:"author,omitempty"` // of the pull request
	Title   string `json:"title,omitempty"`
	By      string `json:"by"`
	Leads   bool   `json:"leads,omitempty"` // By is a coordinator or owner
	Said    Moment `json:"said"`
	// Heeded is false for a near miss or a stranger's line, which gets a reply and changes nothing.
	Heeded bool `json:"heeded"`
	// Recovered marks one that was rebuilt from its record on the branch.
	Recovered bool `json:"recovered,omitempty"`

	Heard    time.Time `json:"heard"`
	Queued   time.Time `json:"queued,omitzero"`  // when it took its place in the queue
	Decided  time.Time `json:"decided,omitzero"` // when it stopped being open
	Failures int       `json:"failures,omitempty"`
	SetAside int       `json:"set_aside,omitempty"` // how often
	RetryAt  time.Time `json:"retry_at,omitzero"`   // until then it sits passes out

	Head    object.ID         `json:"head,omitempty"` // the live head that was judged
	Handoff *protocol.Handoff `json:"handoff,omitempty"`
	Cause   *checks.Finding   `json:"cause,omitempty"` // of a revert that is about to be pushed

	Reply      Reply `json:"reply,omitzero"`
	Version    int   `json:"version"`              // counts the changes of Answer
	Unanswered bool  `json:"unanswered,omitempty"` // the forge does not show this version yet
	Unfiled    bool  `json:"unfiled,omitempty"`    // it landed, and the desk has not been through its handoff
}

// Reply is how far the forge has been told about a request.
type Reply struct {
	ID     int64  `json:"id,omitempty"`
	Maybe  bool   `json:"maybe,omitempty"`  // one may exist whose id is not known: look before writing
	Body   string `json:"body,omitempty"`   // a digest of the comment as last written
	Status string `json:"status,omitempty"` // a digest of the status as last set
	// Shown is the state in a reply that was found on the forge. While it holds, the reply stays.
	Shown    report.State `json:"shown,omitempty"`
	Writes   int          `json:"writes,omitempty"` // counts the attempts, so that only one writer makes each
	Marked   bool         `json:"marked,omitempty"` // nothing is left to do about showing it as merged
	Failures int          `json:"failures,omitempty"`
	RetryAt  time.Time    `json:"retry_at,omitzero"`
	// Lingers is until when a write that got no answer may still take effect. Nothing is written before.
	Lingers time.Time `json:"lingers,omitzero"`
}

func (r *Request) place(repo string, id int64) { r.Repo, r.ID = repo, id }

// Touch notes that the reply must be written again.
func (r *Request) Touch() {
	r.Version++
	r.Unanswered, r.Reply.RetryAt = true, time.Time{}
}

const selectRequests = "SELECT repo, id, data FROM requests WHERE repo = $1 AND "

// Request reads one request.
func (r Reader) Request(ctx context.Context, repo, key string) (Request, bool, error) {
	return one[Request](ctx, r.db, selectRequests+"key = $2", repo, key)
}

// OpenRequests lists the requests that have no outcome yet, oldest first.
func (r Reader) OpenRequests(ctx context.Context, repo string) ([]Request, error) {
	return list[Request](ctx, r.db, selectRequests+"open = 1 ORDER BY id", repo)
}

// UnansweredRequests lists the requests that the forge is behind on, oldest first.
func (r Reader) UnansweredRequests(ctx context.Context, repo string) ([]Request, error) {
	return list[Request](ctx, r.db, selectRequests+"unanswered = 1 ORDER BY id", repo)
}

// UnfiledRequests lists the landings that await the desk, oldest first.
func (r Reader) UnfiledRequests(ctx context.Context, repo string) ([]Request, error) {
	return list[Request](ctx, r.db, selectRequests+"unfiled = 1 ORDER BY id", repo)
}

// PullRequests lists the requests on one pull request, oldest first.
func (r Reader) PullRequests(ctx context.Context, repo string, number int) ([]Request, error) {
	return list[Request](ctx, r.db, selectRequests+"number = $2 ORDER BY id", repo, number)
}

// EpicRequests lists an epic's requests, oldest first.
func (r Reader) EpicRequests(ctx context.Context, repo string, epic protocol.EpicID) ([]Request, error) {
	return list[Request](ctx, r.db, selectRequests+"epic = $2 ORDER BY id", repo, epic.Key())
}

// SaveRequest stores a request as it is.
func (tx *Tx) SaveRequest(ctx context.Context, r Request) error {
	return put(ctx, tx.db, r, `INSERT INTO requests (repo, key, number, epic, state, open, unanswered, unfiled, decided_at, data)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (repo, key) DO UPDATE SET state = excluded.state, open = excluded.open, unanswered = excluded.unanswered,
			unfiled = excluded.unfiled, decided_at = excluded.decided_at, data = excluded.data`,
		r.Repo, r.Key, r.Number, r.Epic.Key(), string(r.State), flag(r.State.Open()), flag(r.Unanswered), flag(r.Unfiled), millis(r.Decided))
}

// EditRequest changes a request as it stands now, in a transaction of its own.
func (s *Store) EditRequest(ctx context.Context, repo, key string, edit func(*Request)) error {
	return s.Write(ctx, func(tx *Tx) error {
		request, found, err := tx.Request(ctx, repo, key)
		if err != nil || !found {
			return err
		}
		edit(&request)
		return tx.SaveRequest(ctx, request)
	})
}

// Move gives a request its new state and findings and stores it. If either differs from what it
// had, the reply is due again, the log gets an event, and the epic follows.
func (tx *Tx) Move(ctx context.Context, r *Request, state report.State, findings []checks.Finding) error {
	sameChecks := r.State == state && slices.Equal(checks.Deciding(r.Findings), checks.Deciding(findings))
	if r.State != state || !slices.Equal(r.Findings, findings) {
		r.State, r.Findings = state, findings
		r.Touch()
	}
	r.Unanswered = r.Unanswered && state != report.New
	switch {
	case state.Open():
		r.Decided = time.Time{}
	case r.Decided.IsZero():
		r.Decided = tx.Now
	}
	if err := tx.SaveRequest(ctx, *r); err != nil || sameChecks || !r.Heeded {
		return err
	}
	if err := tx.Log(ctx, requestEvent(*r)); err != nil {
		return err
	}
	return tx.EditEpic(ctx, r.Repo, r.Epic, func(epic *Epic) { epic.follow(*r) })
}

// Withdraw ends an open request, saying why.
func (tx *Tx) Withdraw(ctx context.Context, r *Request, why string) error {
	r.Note = why
	return tx.Move(ctx, r, report.Withdrawn, nil)
}
