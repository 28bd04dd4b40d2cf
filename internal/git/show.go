package git

import (
	"context"
	"errors"
	"io"
	"time"

	"landbot/internal/git/object"
)

// errEnough ends a git whose further output is not wanted.
var errEnough = errors.New("enough has been read")

// ShowDiff is the difference in some paths, as git prints it for people, as far as so many bytes go.
// No attribute can hide a file's lines from it.
func (r *Repo) ShowDiff(ctx context.Context, from, to object.ID, paths []string, most int) (text string, whole bool, _ error) {
	args := append([]string{"diff-tree", "-r", "--patch", "--text", "--no-renames", string(from), string(to), "--"}, paths...)
	err := r.stream(ctx, call{args: args, limit: 10 * time.Second}, func(out io.Reader) error {
		read, err := io.ReadAll(io.LimitReader(out, int64(most)+1))
		text, whole = string(read[:min(len(read), most)]), len(read) <= most
		if err == nil && !whole {
			return errEnough
		}
		return err
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return text, whole, err
}
