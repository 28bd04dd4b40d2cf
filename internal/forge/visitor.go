package forge

import (
	"context"

	"landbot/internal/git/object"
)

// Visitor reads a repository with a user's own token, or with none. Unlike Reader, it asks for
// nothing that takes more than the right to read.
type Visitor interface {
	// Pull reads one pull request.
	Pull(ctx context.Context, number int) (Pull, error)
	// Comments lists the comments on one issue or pull request, oldest first.
	Comments(ctx context.Context, number int) ([]Text, error)
	// ReviewTexts lists the texts of a pull request's submitted reviews, oldest first.
	ReviewTexts(ctx context.Context, number int) ([]Text, error)
	// StatusAuthors lists the logins that set what passes for landbot's own status on a commit.
	StatusAuthors(ctx context.Context, commit object.ID) ([]string, error)
}
