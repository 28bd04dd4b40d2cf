package gitea

import (
	"context"
	"net/http"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// Visit addresses owner/name on the server at webURL, without I/O. The token may be empty, and a
// nil transport is the default one.
func Visit(webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Visitor, error) {
	return Contribute(webURL, name, token, transport)
}

func (r *repo) ReviewTexts(ctx context.Context, number int) ([]forge.Text, error) {
	reviews, err := r.submittedReviews(ctx, number)
	var texts []forge.Text
	for _, review := range reviews {
		texts = append(texts, review.Text)
	}
	return texts, err
}

func (r *repo) StatusAuthors(ctx context.Context, commit object.ID) ([]string, error) {
	checks, err := r.statuses(ctx, commit)
	var logins []string
	for _, check := range latest(checks) {
		if check.Name == forge.StatusName {
			logins = append(logins, check.From)
		}
	}
	return logins, err
}
