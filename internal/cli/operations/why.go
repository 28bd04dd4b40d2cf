package operations

import (
	"context"
	"encoding/json"
	"io"

	"landbot/internal/server/admin"
)

// Why prints why an epic is not on its branch. An empty repo means all.
func Why(ctx context.Context, out io.Writer, client admin.Client, repo, epic string, asJSON bool) error {
	found, err := client.Why(ctx, repo, epic)
	switch {
	case err != nil:
		return err
	case asJSON:
		return json.NewEncoder(out).Encode(found)
	}
	return admin.WhyText(out, found)
}
