package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	sdk "code.gitea.io/sdk/gitea"
)

const (
	fullPage     = 50 // Gitea's default cap; an admin may have lowered it
	unknownTotal = -1
	maxPages     = 20_000
	maxRereads   = 5
)

var (
	errShifted  = errors.New("the list kept changing while it was read")
	errNullItem = errors.New("the forge could not describe an item of the list")
)

type page[T any] struct {
	items []*T
	total int  // of the whole list, or unknownTotal
	last  bool // the rest is not wanted
}

type pager[T any] func(sdk.ListOptions) (page[T], error)

// counted makes a page of a reply. Not every list has a Link header, but all have a count.
func counted[T any](items []*T, response *sdk.Response, err error) (page[T], error) {
	if err != nil {
		return page[T]{}, err
	}
	total, err := strconv.Atoi(response.Header.Get("X-Total-Count"))
	if err != nil {
		total = unknownTotal
	}
	return page[T]{items: items, total: total}, nil
}

// collect reads a whole list; convert gives an item's id and the part to keep. It starts again
// when an item leaves the list, since another then slips onto a page already read, and with
// smaller pages when huge texts make one too large.
func collect[T, U any](fetch pager[T], convert func(*T) (int64, U)) ([]U, error) {
	size := fullPage
	for rereads := 0; ; {
		all, err := readPages(fetch, convert, size)
		switch {
		case errors.Is(err, errTooLarge) && size > 1:
			size = max(size/10, 1)
		case errors.Is(err, errShifted) && rereads < maxRereads:
			rereads++
		default:
			return all, err
		}
	}
}

func readPages[T, U any](fetch pager[T], convert func(*T) (int64, U), size int) ([]U, error) {
	var all []U
	seen := map[int64]bool{}
	read, total, widest := 0, unknownTotal, 1
	for number := 1; number <= maxPages; number++ {
		got, err := fetch(sdk.ListOptions{Page: number, PageSize: size})
		if err != nil {
			return nil, err
		}
		if got.total < total {
			return nil, errShifted
		}
		read, total, widest = read+len(got.items), got.total, max(widest, len(got.items))
		for _, item := range got.items {
			if item == nil {
				return nil, errNullItem
			}
			if id, kept := convert(item); !seen[id] {
				seen[id], all = true, append(all, kept)
			}
		}
		// Gitea counts items that it then withholds, such as others' pending reviews, so an empty
		// page is the end only once it is past the count. The server may cap pages below size.
		if got.last || total != unknownTotal && read >= total || len(got.items) == 0 && number*widest >= total {
			return all, nil
		}
	}
	return nil, fmt.Errorf("the list has more than %d pages", maxPages)
}

// getPage reads a page of a list that the SDK cannot sort or decode.
func getPage[T any](ctx context.Context, r *repo, path string, query url.Values, at sdk.ListOptions) (page[T], error) {
	var items []*T
	response, err := get(ctx, r, paged(path, query, at), &items)
	return counted(items, response, err)
}

func paged(path string, query url.Values, at sdk.ListOptions) string {
	query.Set("page", strconv.Itoa(at.Page))
	query.Set("limit", strconv.Itoa(at.PageSize))
	return path + "?" + query.Encode()
}
