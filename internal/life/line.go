package life

import (
	"cmp"
	"slices"
	"time"

	"landbot/internal/protocol"
)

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

// Line is any line but a READY, by someone who may say it. A withdrawal
// outlives its text, so deleting a CANCEL revives nothing.
type Line struct {
	protocol.Line
	Key    string `json:"key"`
	Number int    `json:"number"`
	By     string `json:"by"`
	ByID   int64  `json:"by_id,omitempty"`
	Leads  bool   `json:"leads,omitempty"` // By is a coordinator or owner
	Link   string `json:"link"`
	Said   Moment `json:"said"`
	// ClearsTests marks an approval that was given after the tests check had shown a finding on its sha.
	ClearsTests bool `json:"clears_tests,omitempty"`
}

// SaidBy is who answers for the line.
func (l Line) SaidBy() Account { return Account{l.By, l.ByID} }

// Assigns reports whether the line is a brief or a grant.
func (l Line) Assigns() bool { return l.Verb == protocol.Brief || l.Verb == protocol.Grant }

// Directs reports whether the line says something other than how a pull request's work stands.
func (l Line) Directs() bool { return directs(l.Line) }

func directs(line protocol.Line) bool {
	return slices.Contains([]protocol.Verb{protocol.Brief, protocol.Grant, protocol.Approve, protocol.After, protocol.Revert, protocol.Answer}, line.Verb)
}

func withdraws(line protocol.Line) bool {
	return line.Fault == nil && (line.Verb == protocol.Blocked || line.Verb == protocol.Paused || line.Verb == protocol.Cancel)
}

// reaches reports whether the line withdraws a READY of its epic, said at that moment on that author's pull request.
func (l Line) reaches(author Account, ready Moment) bool {
	return withdraws(l.Line) && (l.Leads || l.SaidBy().Is(author)) && l.Said.Compare(ready) > 0
}
