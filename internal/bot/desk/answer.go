package desk

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/store"
)

// hearAnswer relays the answer on a card that is labelled answered, or says what it lacks.
// Any writer can add a label and edit a comment, so both must be an owner's own.
func (r *round) hearAnswer(ctx context.Context, c *card, epic life.Epic, policy *config.Repo) error {
	object := func(body string, about ...string) error {
		c.Looks++
		return r.save(ctx, store.Notice{Key: c.noticeKey(about...), Number: c.Number, Body: body})
	}
	labeler, err := r.API.Labeler(ctx, c.Number, labelAnswered)
	if err != nil {
		return err
	}
	byOwner, err := r.Roles.Among(ctx, labeler, policy.Owners...)
	if err != nil {
		return err
	}
	if !byOwner {
		return object(report.NotAnOwnersLabel(labeler.Login), "labeler", strings.ToLower(labeler.Login))
	}
	comments, err := r.ownersComments(ctx, c.Number, policy)
	if err != nil {
		return err
	}
	if len(comments) == 0 {
		return object(report.NoAnswer, "unanswered")
	}
	last := comments[len(comments)-1]
	if last.Editor == "" {
		return object(report.EditedAnswer, "edited", strconv.FormatInt(last.ID, 10))
	}
	var answers []string
	for _, comment := range comments {
		if comment.Editor != "" {
			answers = append(answers, comment.Body)
		}
	}
	if epic.Thread == 0 && c.Origin != "" && r.Now().Before(c.SafeUntil) {
		return nil // the epic may not be known again yet
	}
	c.Ending, c.LastWord = labelDone, c.noticeKey("relay")
	if epic.Thread == 0 {
		r.unfinished = true
		return nil
	}
	stillAsks := func(other *card) bool {
		return other.Kind == kindBlocked && other.Origin == c.Origin && other.Ending == ""
	}
	if c.Kind == kindBlocked && !slices.ContainsFunc(r.Cards, stillAsks) {
		err := r.Store.Decide(ctx, r.Repo, life.Subject{Epics: []protocol.EpicID{epic.ID}}, func(book *life.Book) { book.NoteAnswered(epic.ID, last.Author, last.URL) })
		if err != nil {
			return err
		}
	}
	return r.save(ctx, store.Notice{Key: c.LastWord, Number: epic.Thread, Body: report.Relay(epic.ID, c.Number, c.Title, last.Author, answers)})
}

func (r *round) ownersComments(ctx context.Context, number int, policy *config.Repo) ([]forge.Text, error) {
	self, err := r.Forge.Self(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := r.API.Comments(ctx, number)
	var owners []forge.Text
	for _, comment := range comments {
		if strings.EqualFold(comment.Author, self) || strings.TrimSpace(comment.Body) == "" {
			continue
		}
		if byOwner, err := r.Roles.Among(ctx, comment.WrittenBy(), policy.Owners...); err != nil {
			return nil, err
		} else if byOwner {
			owners = append(owners, comment)
		}
	}
	return owners, err
}
