package gitea

import (
	"context"
	"errors"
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

// timeline is oldest first. It asks for no pages unless the whole is too large: Gitea takes comments
// on code out of a page after cutting it, and has no count, so an empty page need not be the last.
func (r *repo) timeline(ctx context.Context, number int) ([]*entry, error) {
	keep := func(e *entry) (int64, *entry) {
		e.Body = cut(e.Body, maxText)
		return e.ID, e
	}
	whole, err := readPages(func(sdk.ListOptions) (page[entry], error) {
		got, err := r.timelinePage(ctx, number, sdk.ListOptions{})
		got.last = true
		return got, err
	}, keep, 0)
	if !errors.Is(err, errTooLarge) {
		return whole, err
	}
	return collect(func(at sdk.ListOptions) (page[entry], error) { return r.timelinePage(ctx, number, at) }, keep)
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
