package life

import (
	"fmt"
	"time"
)

// TextKind says where a text stands.
type TextKind string

// The kinds of text. They are stored, so their values never change.
const (
	TextBody    TextKind = "body" // of an issue or pull request; its ID is the number
	TextComment TextKind = "comment"
	TextReview  TextKind = "review"
)

// Text is one version of something that a user wrote. Kind and ID name it within its
// repository, and are the same whether it came by webhook or was read.
type Text struct {
	Kind     TextKind `json:"kind"`
	ID       int64    `json:"id"`
	Number   int      `json:"number"`
	OnPull   bool     `json:"on_pull"`
	Author   string   `json:"author"`
	AuthorID int64    `json:"author_id,omitempty"`
	// Editor answers for Body: a webhook's sender, or the author of a text that the forge shows
	// was never edited. It is empty when that cannot be known.
	Editor   string    `json:"editor"`
	EditorID int64     `json:"editor_id,omitempty"`
	Body     string    `json:"body"`
	URL      string    `json:"url"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
}

// Source names the text within its repository.
func (t Text) Source() string { return fmt.Sprintf("%s/%d", t.Kind, t.ID) }

// Moment is when the line with this index was said.
func (t Text) Moment(index int) Moment {
	moment := Moment{At: t.Updated.UTC(), Index: index}
	if t.Kind != TextBody {
		moment.Text = t.ID
	}
	return moment
}

// WrittenBy is the text's author.
func (t Text) WrittenBy() Account { return Account{t.Author, t.AuthorID} }

// SaidBy is who answers for the text: its editor, or its author where that is not known.
func (t Text) SaidBy() Account {
	if t.Editor == "" {
		return t.WrittenBy()
	}
	return Account{t.Editor, t.EditorID}
}

// Heard is what landbot last made of a body, comment or review that held protocol lines.
type Heard struct {
	Lines   []string  `json:"lines"` // their keys
	Updated time.Time `json:"updated"`
	// Versions tells the versions within Updated's second apart, which a forge's clock cannot.
	Versions []string `json:"versions,omitempty"`
}
