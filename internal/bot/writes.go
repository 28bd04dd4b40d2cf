package bot

import (
	"context"
	"time"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// nameHolds is how long after a read has shown the repository's id a write goes out without asking
// again. Nearly every write follows such a read, so asking is rare.
const nameHolds = 10 * time.Second

// ownWrites keeps what is owed to a repository out of another that has taken its name. A write's
// answer comes too late to tell, and one may be owed for long, as over a restart.
type ownWrites struct {
	forge.Repo
	identity *identity
}

func (o ownWrites) write(ctx context.Context, call func() error) error {
	if !o.identity.seenWithin(nameHolds) {
		if _, err := o.Repository(ctx); err != nil {
			return err
		}
	}
	return call()
}

func (o ownWrites) Comment(ctx context.Context, number int, body string) (id int64, err error) {
	err = o.write(ctx, func() error {
		id, err = o.Repo.Comment(ctx, number, body)
		return err
	})
	return id, err
}

func (o ownWrites) CreateIssue(ctx context.Context, title, body string, labels []string) (issue forge.Issue, err error) {
	err = o.write(ctx, func() error {
		issue, err = o.Repo.CreateIssue(ctx, title, body, labels)
		return err
	})
	return issue, err
}

func (o ownWrites) EditComment(ctx context.Context, id int64, body string) error {
	return o.write(ctx, func() error { return o.Repo.EditComment(ctx, id, body) })
}

func (o ownWrites) SetStatus(ctx context.Context, commit object.ID, status forge.Status) error {
	return o.write(ctx, func() error { return o.Repo.SetStatus(ctx, commit, status) })
}

func (o ownWrites) MarkMerged(ctx context.Context, number int, merge object.ID) error {
	return o.write(ctx, func() error { return o.Repo.MarkMerged(ctx, number, merge) })
}

func (o ownWrites) Retarget(ctx context.Context, number int, base string) error {
	return o.write(ctx, func() error { return o.Repo.Retarget(ctx, number, base) })
}

func (o ownWrites) EnsureLabel(ctx context.Context, label string) error {
	return o.write(ctx, func() error { return o.Repo.EnsureLabel(ctx, label) })
}

func (o ownWrites) AddLabel(ctx context.Context, number int, label string) error {
	return o.write(ctx, func() error { return o.Repo.AddLabel(ctx, number, label) })
}

func (o ownWrites) Close(ctx context.Context, number int) error {
	return o.write(ctx, func() error { return o.Repo.Close(ctx, number) })
}
