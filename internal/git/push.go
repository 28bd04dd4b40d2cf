package git

import (
	"context"
	"errors"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/lazy"
)

// ErrMoved means that a compare-and-swap lost: the ref was not where it was expected.
var ErrMoved = errors.New("the branch moved")

// RejectedError is a push that the remote understood and declined.
type RejectedError struct {
	Reason  string
	Passing bool // it sounds like trouble of the remote's own, and no objection to the push
}

func (e *RejectedError) Error() string { return "the remote declined the push: " + e.Reason }

// Swap moves a remote ref from one commit to another, and only if it is still at the first.
func (r *Repo) Swap(ctx context.Context, to Remote, ref string, from, next object.ID) error {
	return r.push(ctx, to, []string{"--force-with-lease=" + ref + ":" + string(from)}, []string{string(next) + ":" + ref})
}

// SetRefs forces remote refs to the given commits in one push. An empty id deletes its ref.
func (r *Repo) SetRefs(ctx context.Context, to Remote, refs map[string]object.ID) error {
	if len(refs) == 0 {
		return nil
	}
	var refspecs []string
	for ref, id := range refs {
		refspecs = append(refspecs, "+"+string(id)+":"+ref)
	}
	return r.push(ctx, to, nil, refspecs)
}

func (r *Repo) push(ctx context.Context, to Remote, options, refspecs []string) error {
	args := append([]string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed"}, options...)
	out, err := r.run(ctx, to.transfer(append(append(args, "--", to.URL), refspecs...)...))
	if failed, exited := errors.AsType[*Error](err); exited {
		return pushFailure(string(out), failed)
	}
	return err
}

// The words in which git and the forges report a lost race, and trouble of their own that passes.
var (
	lostRace = lazy.Regexp(`\(stale info\)|cannot lock ref|incorrect old value provided|reference already exists|reference does not exist`)
	passing  = lazy.Regexp(`(?i)\((failure|failed|unpacker error|missing necessary objects|unable to migrate objects[^)]*)\)|` +
		`internal server error|fatal error in commit_refs|due to timeout|please try again`)
)

// pushFailure says what a failed push means. The reason stands in git's report on standard output,
// in what the remote said on standard error, or in both.
func pushFailure(report string, failed *Error) error {
	said, _, _ := strings.Cut(failed.Stderr, "error: failed to push")
	_, summary, rejected := strings.Cut(report, "[remote rejected] ")
	summary, _, _ = strings.Cut(summary, "\n")
	reason := strings.TrimSpace(summary + "\n" + said)
	switch {
	case lostRace().MatchString(report + said):
		return ErrMoved
	case !rejected:
		return failed
	}
	return &RejectedError{Reason: reason, Passing: passing().MatchString(reason)}
}
