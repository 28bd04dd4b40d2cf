package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"landbot/internal/protocol"
)

// Text is what landbot last made of a body, comment or review that held protocol lines.
type Text struct {
	Lines   []string  `json:"lines"` // their keys
	Updated time.Time `json:"updated"`
	// Versions tells the versions within Updated's second apart, which a forge's clock cannot.
	Versions []string `json:"versions,omitempty"`
}

// Text reads what is known of a text. Of an unknown one, that is the zero Text.
func (r Reader) Text(ctx context.Context, repo, source string) (Text, error) {
	text, _, err := one[Text](ctx, r.db, "SELECT repo, 0, data FROM texts WHERE repo = $1 AND source = $2", repo, source)
	return text, err
}

// SaveText stores what is known of a text.
func (tx *Tx) SaveText(ctx context.Context, repo, source string, text Text) error {
	return put(ctx, tx.db, text, `INSERT INTO texts (repo, source, data) VALUES ($1, $2, $3)
		ON CONFLICT (repo, source) DO UPDATE SET data = excluded.data`, repo, source)
}

// Moment orders lines as they were written. A forge's clock has seconds only.
type Moment struct {
	At    time.Time `json:"at"`
	Text  int64     `json:"text,omitempty"` // the comment's or review's id
	Index int       `json:"index,omitempty"`
}

// Compare is negative if m came first.
func (m Moment) Compare(other Moment) int {
	return cmp.Or(m.At.Compare(other.At), cmp.Compare(m.Text, other.Text), cmp.Compare(m.Index, other.Index))
}

// Line is a brief, grant, approval or withdrawal by someone who may say it. A withdrawal
// outlives its text, so deleting a CANCEL revives nothing.
type Line struct {
	protocol.Line
	Key    string `json:"key"`
	Number int    `json:"number"`
	By     string `json:"by"`
	Leads  bool   `json:"leads,omitempty"` // By is a coordinator or owner
	Link   string `json:"link"`
	Said   Moment `json:"said"`
}

// Lines lists an epic's lines, oldest first.
func (r Reader) Lines(ctx context.Context, repo string, epic protocol.EpicID) ([]Line, error) {
	lines, err := list[Line](ctx, r.db, "SELECT repo, 0, data FROM lines WHERE repo = $1 AND epic = $2", repo, epic.Key())
	slices.SortFunc(lines, func(a, b Line) int { return a.Said.Compare(b.Said) })
	return lines, err
}

// SaveLine stores a line.
func (tx *Tx) SaveLine(ctx context.Context, repo string, line Line) error {
	return put(ctx, tx.db, line, `INSERT INTO lines (repo, key, epic, data) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo, key) DO UPDATE SET data = excluded.data`, repo, line.Key, line.Epic.Key())
}

// Revoke forgets those of the lines that are grants or approvals: their text no longer holds
// them. Briefs and withdrawals stay, since forgetting one could let more land.
func (tx *Tx) Revoke(ctx context.Context, repo string, keys []string) error {
	for _, key := range keys {
		line, _, err := one[Line](ctx, tx.db, "SELECT repo, 0, data FROM lines WHERE repo = $1 AND key = $2", repo, key)
		if err == nil && (line.Verb == protocol.Grant || line.Verb == protocol.Approve) {
			err = exec(ctx, tx.db, "DELETE FROM lines WHERE repo = $1 AND key = $2", repo, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
