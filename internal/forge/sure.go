package forge

import (
	"context"
	"errors"
	"time"

	"landbot/internal/git/object"
)

// The errors of a Sure repository.
var (
	// ErrUnreachable means that the forge says 404 to the repository itself, as it does for a while
	// to a token that is new or has lost its access. That says nothing about what was asked for.
	ErrUnreachable = errors.New("the forge does not show the repository to landbot")
	// ErrReplaced means that the name now belongs to another repository.
	ErrReplaced = errors.New("the name now belongs to another repository")
)

// Sure is a Repo whose answers can be believed. Its ErrNotFound means that a thing is gone, and no
// pull request that it reads comes from another repository that has taken the name. Issues,
// CommentsSince, Protection, IsProtected, Settings and Remote pass through unchecked.
type Sure struct {
	Repo
	// Is returns ErrReplaced unless an id is the repository's own. If nil, any id is.
	Is func(ctx context.Context, id int64) error
}

// Repository checks what the name means now.
func (s Sure) Repository(ctx context.Context) (Repository, error) {
	repository, err := s.Repo.Repository(ctx)
	if errors.Is(err, ErrNotFound) {
		return repository, ErrUnreachable
	}
	if err != nil || s.Is == nil {
		return repository, err
	}
	return repository, s.Is(ctx, repository.ID)
}

// ask believes a 404 only if it comes again after the repository has shown itself. A write that
// was answered 404 had no effect, so it is safe to repeat too.
func ask[T any](ctx context.Context, s Sure, call func() (T, error)) (T, error) {
	value, err := call()
	if !errors.Is(err, ErrNotFound) {
		return value, err
	}
	if _, err := s.Repository(ctx); err != nil {
		return value, err
	}
	return call()
}

func tell(ctx context.Context, s Sure, call func() error) error {
	_, err := ask(ctx, s, func() (struct{}, error) { return struct{}{}, call() })
	return err
}

func (s Sure) own(ctx context.Context, pulls []Pull, err error) ([]Pull, error) {
	if err == nil && len(pulls) > 0 && s.Is != nil {
		err = s.Is(ctx, pulls[0].RepoID)
	}
	if err != nil {
		return nil, err
	}
	return pulls, nil
}

// OpenPulls implements Reader.
func (s Sure) OpenPulls(ctx context.Context) ([]Pull, error) {
	pulls, err := ask(ctx, s, func() ([]Pull, error) { return s.Repo.OpenPulls(ctx) })
	return s.own(ctx, pulls, err)
}

// PullsSince implements Reader.
func (s Sure) PullsSince(ctx context.Context, since time.Time) ([]Pull, error) {
	pulls, err := ask(ctx, s, func() ([]Pull, error) { return s.Repo.PullsSince(ctx, since) })
	return s.own(ctx, pulls, err)
}

// Pull implements Reader.
func (s Sure) Pull(ctx context.Context, number int) (Pull, error) {
	pull, err := ask(ctx, s, func() (Pull, error) { return s.Repo.Pull(ctx, number) })
	_, err = s.own(ctx, []Pull{pull}, err)
	return pull, err
}

// Issue implements Reader.
func (s Sure) Issue(ctx context.Context, number int) (Issue, error) {
	return ask(ctx, s, func() (Issue, error) { return s.Repo.Issue(ctx, number) })
}

// Comments implements Reader.
func (s Sure) Comments(ctx context.Context, number int) ([]Text, error) {
	return ask(ctx, s, func() ([]Text, error) { return s.Repo.Comments(ctx, number) })
}

// Reviews implements Reader.
func (s Sure) Reviews(ctx context.Context, number int) ([]Review, error) {
	return ask(ctx, s, func() ([]Review, error) { return s.Repo.Reviews(ctx, number) })
}

// Checks implements Reader.
func (s Sure) Checks(ctx context.Context, commit object.ID) ([]Check, error) {
	return ask(ctx, s, func() ([]Check, error) { return s.Repo.Checks(ctx, commit) })
}

// Labeler implements Reader.
func (s Sure) Labeler(ctx context.Context, number int, label string) (Account, error) {
	return ask(ctx, s, func() (Account, error) { return s.Repo.Labeler(ctx, number, label) })
}

// Comment implements Writer.
func (s Sure) Comment(ctx context.Context, number int, body string) (int64, error) {
	return ask(ctx, s, func() (int64, error) { return s.Repo.Comment(ctx, number, body) })
}

// CreateIssue implements Writer.
func (s Sure) CreateIssue(ctx context.Context, title, body string, labels []string) (Issue, error) {
	return ask(ctx, s, func() (Issue, error) { return s.Repo.CreateIssue(ctx, title, body, labels) })
}

// EditComment implements Writer.
func (s Sure) EditComment(ctx context.Context, id int64, body string) error {
	return tell(ctx, s, func() error { return s.Repo.EditComment(ctx, id, body) })
}

// SetStatus implements Writer.
func (s Sure) SetStatus(ctx context.Context, commit object.ID, status Status) error {
	return tell(ctx, s, func() error { return s.Repo.SetStatus(ctx, commit, status) })
}

// MarkMerged implements Writer.
func (s Sure) MarkMerged(ctx context.Context, number int, merge object.ID) error {
	return tell(ctx, s, func() error { return s.Repo.MarkMerged(ctx, number, merge) })
}

// Retarget implements Writer.
func (s Sure) Retarget(ctx context.Context, number int, base string) error {
	return tell(ctx, s, func() error { return s.Repo.Retarget(ctx, number, base) })
}

// EnsureLabel implements Writer.
func (s Sure) EnsureLabel(ctx context.Context, label string) error {
	return tell(ctx, s, func() error { return s.Repo.EnsureLabel(ctx, label) })
}

// AddLabel implements Writer.
func (s Sure) AddLabel(ctx context.Context, number int, label string) error {
	return tell(ctx, s, func() error { return s.Repo.AddLabel(ctx, number, label) })
}

// Close implements Writer.
func (s Sure) Close(ctx context.Context, number int) error {
	return tell(ctx, s, func() error { return s.Repo.Close(ctx, number) })
}
