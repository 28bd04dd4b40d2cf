// Package hook is the pre-receive hook: it judges a push, offline, and installs itself.
package hook

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/git/refname"
)

// update is one ref that a push wants to move.
type update struct {
	old, next object.ID
	ref       string
}

func (u update) creates() bool { return u.old.IsZero() }

// CalledAs reports whether a program with this path was started as the installed hook.
func CalledAs(program string) bool {
	return filepath.Base(program) == hookName || filepath.Base(filepath.Dir(program)) == hookFolder
}

// Main judges the push that git describes on stdin, and returns the hook's exit code. Arguments of
// the form name=value stand in for the repository's git config.
func Main(ctx context.Context, args []string, stdin io.Reader, stderr io.Writer) int {
	repo := git.FromEnvironment()
	// A small push costs little but the start of each git, so they start together.
	settings := early(func() (Settings, error) { return readSettings(ctx, repo, args) })
	refusals, err := examine(ctx, repo, settings, stdin)
	if err != nil {
		refusals = []refusal{cannotCheck(err)}
	}
	if len(refusals) == 0 {
		return 0
	}
	s, _ := settings()
	fmt.Fprint(stderr, report(refusals, s.Warn))
	if s.Warn {
		return 0
	}
	return 1
}

// early starts work now, and returns the way to wait for it.
func early[T any](work func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(work)
	go func() { _, _ = wait() }()
	return wait
}

func examine(ctx context.Context, repo *git.Repo, settings func() (Settings, error), stdin io.Reader) (refusals []refusal, err error) {
	updates, err := readUpdates(stdin)
	if err != nil {
		return nil, err
	}
	refs := early(func() (map[string]git.RefEntry, error) { return readRefs(ctx, repo, updates) })
	err = repo.WithLookup(ctx, func(objects *git.Lookup) (err error) {
		j := judge{repo: repo, objects: objects}
		if j.settings, err = settings(); err != nil {
			return err
		}
		if j.refs, err = refs(); err != nil {
			return err
		}
		refusals, err = j.push(ctx, updates)
		return err
	})
	return refusals, err
}

func readSettings(ctx context.Context, repo *git.Repo, args []string) (Settings, error) {
	if len(args) == 0 {
		stored, err := repo.Settings(ctx, section)
		if err != nil {
			return Settings{}, err
		}
		return decode(stored)
	}
	given := make([]git.Setting, len(args))
	for i, arg := range args {
		given[i].Name, given[i].Value, _ = strings.Cut(arg, "=")
	}
	return decode(given)
}

func readUpdates(stdin io.Reader) ([]update, error) {
	var updates []update
	lines := bufio.NewScanner(stdin)
	for lines.Scan() {
		if lines.Text() == "" {
			continue
		}
		oldText, rest, _ := strings.Cut(lines.Text(), " ")
		nextText, ref, _ := strings.Cut(rest, " ")
		old, oldOK := object.ParseID(oldText)
		next, nextOK := object.ParseID(nextText)
		if !oldOK || !nextOK || ref == "" {
			return nil, fmt.Errorf("the hook's input %.100q is not of the form <old> <new> <ref>", lines.Text())
		}
		updates = append(updates, update{old, next, ref})
	}
	return updates, lines.Err()
}

// readRefs lists branches, tags and the pushed refs. It avoids the rest where it can, since a forge
// keeps a ref for every pull request there ever was.
func readRefs(ctx context.Context, repo *git.Repo, updates []update) (map[string]git.RefEntry, error) {
	const maxArguments = 100
	names := []string{refname.Heads, refname.Tags}
	for _, u := range updates {
		if !strings.HasPrefix(u.ref, refname.Heads) && !strings.HasPrefix(u.ref, refname.Tags) {
			names = append(names, u.ref)
		}
	}
	if len(names) > maxArguments {
		names = nil
	}
	refs, err := repo.ListRefs(ctx, names...)
	if err == nil && len(refs) == 0 { // only all refs can show that the repository is empty
		refs, err = repo.ListRefs(ctx)
	}
	if err == nil && slices.ContainsFunc(updates, update.creates) {
		git.AddDanglingSymrefs(refs, names...)
	}
	return refs, err
}
