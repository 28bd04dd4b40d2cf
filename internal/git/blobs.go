package git

import (
	"bytes"
	"context"

	"landbot/internal/git/object"
)

// WriteBlob stores a file's content as it is.
func (r *Repo) WriteBlob(ctx context.Context, content []byte) (object.ID, error) {
	out, err := r.run(ctx, call{args: []string{"hash-object", "-w", "--no-filters", "--stdin"}, stdin: bytes.NewReader(content)})
	return object.ID(bytes.TrimSpace(out)), err
}
