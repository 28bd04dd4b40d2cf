package submit

import (
	"context"
	"errors"
	"fmt"

	"landbot/internal/cli/reponame"
	"landbot/internal/git"
	"landbot/internal/protocol/quote"
)

// requireFastForward says before the tests take their time that the push would be rejected.
func (s *submission) requireFastForward(ctx context.Context) error {
	tip := s.pushed.Tips[s.branch]
	if tip == "" || s.git.Shallow || reponame.At(s.urls.Push) != reponame.At(s.urls.Fetch) {
		return nil // the push itself will tell
	}
	reached, err := s.reaches(ctx, s.head, tip)
	if err != nil || reached {
		return err
	}
	return s.diverged()
}

func (s *submission) diverged() error {
	branch := quote.Shell(s.branch)
	return stop{
		fmt.Sprintf("The push is rejected: %s on origin has commits that yours lacks, and submit never forces a push.", s.branch),
		fmt.Sprintf("Take them in with `git pull --no-rebase --no-edit origin %[1]s`. If you rebased or amended on purpose, "+
			"run `git push --force-with-lease origin HEAD:refs/heads/%[1]s` yourself instead. Then run submit again.", branch),
	}
}

func (s *submission) push(ctx context.Context) error {
	err := s.git.PushBranch(ctx, s.origin, s.head, s.branch)
	rejected, isRejected := errors.AsType[*git.RejectedError](err)
	switch {
	case errors.Is(err, git.ErrMoved):
		return s.diverged()
	case isRejected:
		return stop{fmt.Sprintf("The push of %s was rejected: %s", s.branch, rejected.Reason),
			"Do what that says, and run submit again. If the branch's name is the trouble, rename it with `git branch -m NAME`."}
	case err != nil:
		return stop{fmt.Sprintf("The push of %s failed: %v", s.branch, err),
			"Check that git has credentials for origin that may write, and run submit again. If you may not write there, fork it, and run `git remote set-url origin URL-OF-YOUR-FORK`."}
	}
	s.pushed.Tips[s.branch] = s.head
	s.tell("Pushed %s to %s.", s.head.Short(), s.branch)
	return nil
}
