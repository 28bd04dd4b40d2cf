package gitea

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/forge"
)

// entry is something that happened to an issue or pull request. The SDK's own type takes label
// for a list, and fails on it.
type entry struct {
	sdk.Comment
	Type     string     `json:"type"`
	Label    *sdk.Label `json:"label"`
	Assignee *sdk.User  `json:"assignee"` // also whose review was requested
}

func (r *repo) timelinePage(ctx context.Context, number int, at sdk.ListOptions) (page[entry], error) {
	got, err := getPage[entry](ctx, r, fmt.Sprintf("/issues/%d/timeline", number), url.Values{}, at)
	got.total = unknownTotal // this list's count is only that of the page
	return got, r.orMissing(ctx, number, err)
}

// timeline is oldest first.
func (r *repo) timeline(ctx context.Context, number int) ([]*entry, error) {
	return collect(func(at sdk.ListOptions) (page[entry], error) { return r.timelinePage(ctx, number, at) },
		func(e *entry) (int64, *entry) {
			e.Body = cut(e.Body, maxText)
			return e.ID, e
		})
}

func (r *repo) Labeler(ctx context.Context, number int, label string) (forge.Account, error) {
	entries, err := r.timeline(ctx, number)
	for _, e := range slices.Backward(entries) {
		const added = "1" // a removal has no body
		if e.Type == "label" && e.Body == added && e.Label != nil && strings.EqualFold(e.Label.Name, label) {
			return accountOf(e.Poster), nil
		}
	}
	return forge.Account{}, err
}
