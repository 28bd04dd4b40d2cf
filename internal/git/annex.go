package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/git/object"
)

// ErrIncomplete means that a checkout has a commit, but lacks some of what it needs.
var ErrIncomplete = errors.New("this checkout lacks part of its history, as a shallow or partial clone may")

// Annex is a scratch repository that reads a mirror's objects and keeps new ones to itself.
type Annex struct {
	*Repo
	mirrorObjects string
}

// OpenAnnex opens the annex at dir, first creating it in the object format of a sample id.
func (r *Repo) OpenAnnex(ctx context.Context, dir string, sample object.ID) (*Annex, error) {
	objects, err := filepath.Abs(filepath.Join(r.dir, "objects"))
	if err != nil {
		return nil, err
	}
	if _, err := Open("").output(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+objectFormat(sample), "--", dir); err != nil {
		return nil, err
	}
	annex := &Annex{Repo: mirrorAt(dir), mirrorObjects: objects}
	return annex, annex.readAlso()
}

// readAlso has the annex read the mirror's objects, and those in other folders.
func (a *Annex) readAlso(folders ...string) error {
	lines := strings.Join(append([]string{a.mirrorObjects}, folders...), "\n") + "\n"
	return os.WriteFile(filepath.Join(a.dir, "objects", "info", "alternates"), []byte(lines), 0o600)
}

// Visiting runs use while the annex also reads a checkout's objects. Asked itself for one that it
// lacks, a partial clone would fetch it; and a shallow one could not see what the mirror adds.
func (a *Annex) Visiting(ctx context.Context, checkout *Repo, use func() error) error {
	objects, err := checkout.output(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err == nil {
		err = a.readAlso(objects)
	}
	if err != nil {
		return err
	}
	return errors.Join(use(), a.readAlso())
}

// Keep copies into the annex what the tips need beyond the commits that the mirror has.
func (a *Annex) Keep(ctx context.Context, tips, mirrored []object.ID) error {
	revisions := slices.Clone(tips)
	for _, commit := range mirrored {
		revisions = append(revisions, "^"+commit)
	}
	_, err := a.run(ctx, call{args: []string{"pack-objects", "--quiet", "--revs", "--window=0", "objects/pack/pack"}, stdin: idLines(revisions), limit: longDeadline})
	if exitCode(err) > 0 {
		return fmt.Errorf("%w (%w)", ErrIncomplete, err)
	}
	return err
}

// BranchesWith maps the branches that contain a commit to their tips.
func (r *Repo) BranchesWith(ctx context.Context, commit object.ID) (map[string]object.ID, error) {
	out, err := r.output(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "--contains="+string(commit), "refs/heads/")
	tips := map[string]object.ID{}
	for line := range strings.Lines(out) {
		id, branch, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		tips[branch] = object.ID(id)
	}
	return tips, err
}

// PathToTop is the relative path to the top of the checkout. Outside a repository it is an error.
func (r *Repo) PathToTop(ctx context.Context) (string, error) {
	return r.output(ctx, "rev-parse", "--show-cdup")
}
