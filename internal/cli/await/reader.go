package await

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// reader reads one pull request with a worker's token.
type reader struct {
	Pull
	api forge.Visitor
	bot string // the login that was seen to both reply and set the landbot status
}

// thread reads the pull request and all that was written on it.
func (r *reader) thread(ctx context.Context) (thread, error) {
	pull, err := r.api.Pull(ctx, r.number)
	if err != nil {
		return thread{}, r.reword(err)
	}
	reviews, err := r.api.ReviewTexts(ctx, r.number)
	if err != nil {
		return thread{}, r.reword(err)
	}
	comments, err := r.api.Comments(ctx, r.number)
	if err != nil {
		return thread{}, r.reword(err)
	}
	texts := slices.Concat([]forge.Text{pull.Body}, reviews, comments)
	return thread{author: pull.Author, head: pull.Head, closed: !pull.Open, texts: texts}, nil
}

// statusAuthors lists who set a status named landbot on a commit, which takes write access.
// It is empty if the token may not see that.
func (r *reader) statusAuthors(ctx context.Context, commit object.ID) ([]string, error) {
	logins, err := r.api.StatusAuthors(ctx, commit)
	err = r.reword(err)
	_, hidden := errors.AsType[denied](err)
	if hidden {
		return nil, nil
	}
	return logins, err
}

// denied is a reply that says the token or the URL is wrong.
type denied struct{ status int }

func (d denied) Error() string {
	if d.status == http.StatusUnauthorized {
		return "the forge does not accept the token (401)"
	}
	return fmt.Sprintf("the pull request does not exist, or the token may not read it (%d)", d.status)
}

var errElsewhere = errors.New("the forge redirects to another server, which must not see the token; give the URL that the browser ends up at")

// reword puts an error in a worker's terms. The adapters speak to an operator, who has a config.
func (r *reader) reword(err error) error {
	limit, limited := errors.AsType[*forge.RateLimitError](err)
	refusal, refused := errors.AsType[*forge.StatusError](err)
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case limited:
		return limit
	case refused && refusal.Code/100 == 4 && refusal.Code != http.StatusRequestTimeout:
		return denied{refusal.Code}
	case refused:
		return fmt.Errorf("the forge answers %d", refusal.Code)
	case errors.Is(err, forge.ErrRedirect):
		return errElsewhere
	case notJSON || otherJSON:
		return fmt.Errorf("%s does not answer like a forge's API", r.server.Host)
	}
	return err
}
