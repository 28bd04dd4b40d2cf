package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// visitor is a repository without an App, so it can use only the methods that need none.
type visitor struct{ *repo }

// Visit addresses owner/name on the server at webURL, without I/O. The token may be empty, and a
// nil transport is the default one.
func Visit(webURL, name string, token config.Secret, transport http.RoundTripper) (forge.Visitor, error) {
	return newVisitor(webURL, name, token, transport)
}

func newVisitor(webURL, fullName string, token config.Secret, transport http.RoundTripper) (visitor, error) {
	api, err := apiRoot(webURL, "")
	if err != nil {
		return visitor{}, err
	}
	if transport == nil {
		transport = defaultTransport()
	}
	rest := restClient(api, newThrottle(transport))
	if token != "" {
		rest = rest.WithAuthToken(string(token))
	}
	owner, name, _ := strings.Cut(fullName, "/")
	return visitor{&repo{client: client{rest: rest, pages: newPageCache(pageCacheBytes)}, owner: owner, name: name, path: repoPath(fullName)}}, nil
}

func (v visitor) ReviewTexts(ctx context.Context, number int) ([]forge.Text, error) {
	reviews, err := v.submittedReviews(ctx, number)
	var texts []forge.Text
	for _, review := range reviews {
		texts = append(texts, review.Text)
	}
	return texts, err
}

// StatusAuthors reads only check runs, which only an App can make.
func (v visitor) StatusAuthors(ctx context.Context, commit object.ID) ([]string, error) {
	query := url.Values{"filter": {"all"}, "check_name": {forge.StatusName}}
	runs, err := list(ctx, v.client, v.commitPath(commit)+"/check-runs", query, runReports)
	var logins []string
	for _, run := range latest(runs) {
		if run.Name == forge.StatusName {
			logins = append(logins, run.From+botSuffix)
		}
	}
	return logins, err
}
