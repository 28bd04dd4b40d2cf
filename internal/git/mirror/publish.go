package mirror

import (
	"cmp"
	"context"
	"maps"
	"sync"

	"landbot/internal/git/object"
	"landbot/internal/logging"
)

// PublishApart is Publish with one push for each share, side by side, for a remote that takes its time
// over each ref of a push in turn. After an error some of the shares may be set.
func (m *Mirror) PublishApart(ctx context.Context, shares []map[string]object.ID) error {
	errs := make([]error, len(shares))
	var pushing sync.WaitGroup
	for i, share := range shares {
		push := m.Publishing(share)
		pushing.Go(func() { errs[i] = push(ctx) })
	}
	pushing.Wait()
	for i, share := range shares {
		if errs[i] == nil {
			m.Published(share)
		}
	}
	return cmp.Or(errs...)
}

// Publishing gives the push of Publish, which may run beside any other use of the mirror. Call
// Published once it has gone through.
func (m *Mirror) Publishing(refs map[string]object.ID) func(context.Context) error {
	repo := m.repo
	return func(ctx context.Context) (err error) {
		defer logging.Recover(&err)
		remote, err := m.Remote(ctx)
		if err != nil {
			return err
		}
		return repo.SetRefs(ctx, remote, refs)
	}
}

// Published notes that the remote's refs were set. An empty id is a deletion.
func (m *Mirror) Published(refs map[string]object.ID) {
	maps.Copy(m.refs, refs)
	maps.DeleteFunc(m.refs, func(_ string, id object.ID) bool { return id == "" })
}
