package desk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/store"
)

const (
	// maxCards is how many cards of one kind an epic can have open.
	maxCards = 10
	// Reminders come after an hour, then after twice as long each time, up to a week.
	firstReminder, lastReminder = time.Hour, 7 * 24 * time.Hour
	// rebuilding is how long a new database gets to learn the cause of a card that it found.
	rebuilding = 2 * life.Lag
)

// card is an issue that waits for an owner.
type card struct {
	name
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	URL       string    `json:"url,omitempty"`
	Filed     time.Time `json:"filed,omitzero"`
	Updated   time.Time `json:"updated"` // by the forge's clock
	Closed    bool      `json:"closed,omitempty"`
	Answered  bool      `json:"answered,omitempty"` // it has the label
	Looks     int       `json:"looks,omitempty"`    // for an answer, since it last changed
	SafeUntil time.Time `json:"safe_until,omitzero"`
	Reminders int       `json:"reminders,omitempty"`
	Reminded  time.Time `json:"reminded"` // or filed
	// Ending is the label with which it is closed, once the notice LastWord is on the forge.
	Ending   string `json:"ending,omitempty"`
	LastWord string `json:"last_word,omitempty"`
}

func (c *card) follow(issue forge.Issue) {
	answered := hasLabel(issue, labelAnswered)
	if !c.Updated.Equal(issue.Body.Updated) || answered != c.Answered {
		c.Looks = 0
	}
	c.Title, c.Updated, c.Closed, c.Answered = issue.Title, issue.Body.Updated, !issue.Open, answered
	c.URL, c.Filed = issue.Body.URL, issue.Body.Created
}

// noticeKey names one of the comments that a card can cause.
func (c *card) noticeKey(what ...string) string {
	return life.Key(append([]string{"card", strconv.Itoa(c.Number)}, what...)...)
}

func (p *pass) take(n name, issue forge.Issue) *card {
	c := &card{name: n, Number: issue.Number, Reminded: p.Now()}
	c.follow(issue)
	p.Cards = append(p.Cards, c)
	return c
}

// raise finds a cause's card, or files it. Over the cap it returns the zero entry.
func (p *pass) raise(ctx context.Context, c cause, policy *config.Repo) (entry, error) {
	last, err := p.lookUp(ctx, c.name)
	if err != nil || !c.needs(last) {
		return last, err
	}
	if !p.isFull(c.name) {
		if err := p.refresh(ctx); err != nil {
			return entry{}, err
		}
		if last, err = p.lookUp(ctx, c.name); err != nil || !c.needs(last) {
			return last, err
		}
	}
	if p.isFull(c.name) {
		return entry{}, nil
	}
	if last.Number != 0 {
		c.Round = last.Round + 1
	}
	return p.create(ctx, c.name, c.text.WithHowToAnswer(policy.Owners), c.label())
}

func (p *pass) isFull(n name) bool {
	open := 0
	for _, c := range p.Cards {
		if c.Kind == n.Kind && c.Origin == n.Origin {
			open++
		}
	}
	return open >= maxCards
}

func (r *round) tendCards(ctx context.Context) error {
	if !r.hasCards() {
		return nil
	}
	return each(ctx, slices.Clone(r.Cards), func(c *card) error {
		err := r.tendCard(ctx, c)
		if errors.Is(err, forge.ErrNotFound) { // it was deleted, or moved to another repository
			return r.drop(ctx, c)
		}
		return err
	})
}

func (r *round) tendCard(ctx context.Context, c *card) error {
	if c.Ending != "" {
		return r.end(ctx, c)
	}
	epic, known, err := r.Store.Epic(ctx, r.Repo, protocol.EpicID(c.Origin))
	if err != nil {
		return err
	}
	policy, err := r.policyOf(ctx, epic)
	if err != nil {
		return err
	}
	if c.Origin == "" {
		policy = r.Policies[slices.IndexFunc(r.Policies, files)]
	}
	gone := ""
	if files(policy) && r.live != nil && !r.live[c.Cause] && !r.Now().Before(c.SafeUntil) && (known || c.Origin == "") {
		if gone, err = r.whyGone(ctx, c, epic); err != nil {
			return err
		}
	}
	if gone != "" { // an answer that came in the same breath is still relayed
		if err := r.refresh(ctx); err != nil {
			return err
		}
	}
	if r.stirred[c.Number] {
		c.Looks = 0
	}
	// Two looks, since a forge's clock does not tell the changes within one second apart.
	if files(policy) && c.Answered && (r.polling && c.Looks < 2 || gone != "" || c.Closed) {
		if err := r.hearAnswer(ctx, c, epic, policy); err != nil || c.Ending != "" {
			return err
		}
	}
	switch {
	case c.Closed:
		return r.drop(ctx, c)
	case gone != "":
		c.Ending, c.LastWord = labelObsolete, c.noticeKey("obsolete")
		return r.save(ctx, store.Notice{Key: c.LastWord, Number: c.Number, Body: report.Obsolete(gone)})
	case r.polling && files(policy):
		return r.remind(ctx, c, policy)
	}
	return nil
}

var goneReasons = map[kind]string{
	kindQuestion: report.GoneQuestion, kindBlocked: report.GoneBlocked, kindFence: report.GoneFence, kindTests: report.GoneTests,
	kindStopped: report.GoneStopped, kindSilent: report.GoneSilent, kindRedBranch: report.GoneRedBranch,
}

// whyGone says why a card that no active epic calls for is obsolete, if it is.
func (r *round) whyGone(ctx context.Context, c *card, epic life.Epic) (string, error) {
	switch c.Kind {
	case kindRedBranch:
		if pause, err := store.Pauses.Load(ctx, r.Store.Reader, r.Repo); err != nil || pause.Holds(r.Now()) {
			return "", err
		}
	case kindQuestion, kindFence, kindTests:
		s, err := r.standingOf(ctx, epic)
		// The epic may have changed since its causes were listed.
		stands := err == nil && epic.State.Active() && slices.ContainsFunc(s.causes(r.Name), func(now cause) bool { return now.Cause == c.Cause })
		if err != nil || stands || s.keeps(c) {
			return "", err
		}
	}
	return goneReasons[c.Kind], nil
}

// end labels and closes a card. Its last word goes first: once it is closed, a new database
// would not know that an answer was still to be relayed.
func (r *round) end(ctx context.Context, c *card) error {
	if r.unsent[c.LastWord] {
		return nil
	}
	if err := r.API.AddLabel(ctx, c.Number, c.Ending); err != nil {
		return err
	}
	if err := r.API.Close(ctx, c.Number); err != nil {
		return err
	}
	return r.drop(ctx, c)
}

func (r *round) drop(ctx context.Context, c *card) error {
	r.Cards = slices.DeleteFunc(r.Cards, func(other *card) bool { return other == c })
	if newest, err := r.lookUp(ctx, c.name); err != nil || newest.Number != c.Number {
		return err
	}
	r.unfinished = true // its cause may be back already, or another may have waited for the room
	return r.enter(ctx, entry{name: c.name, Number: c.Number, Closed: cmp.Or(c.Updated, r.Now()), Obsolete: c.Ending == labelObsolete})
}

func (r *round) remind(ctx context.Context, c *card, policy *config.Repo) error {
	if r.unsent[c.noticeKey("reminder", strconv.Itoa(c.Reminders))] {
		c.Reminded = r.Now()
	}
	if r.Now().Sub(c.Reminded) < min(firstReminder<<min(c.Reminders, 10), lastReminder) {
		return nil
	}
	if _, err := r.API.Comments(ctx, c.Number); err != nil { // no list shows that an issue was deleted
		return err
	}
	c.Reminders, c.Reminded = c.Reminders+1, r.Now()
	return r.save(ctx, store.Notice{Key: c.noticeKey("reminder", strconv.Itoa(c.Reminders)), Number: c.Number, Body: report.Reminder(policy.Owners)})
}
