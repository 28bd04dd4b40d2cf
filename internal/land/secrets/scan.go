// Package secrets looks for credentials in commits, with gitleaks' default rules. Nothing in the
// repository, be it a config, an ignore file, an attribute or a comment, changes what it finds.
package secrets

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/logging"
)

const maxLeaks = 50

var errEnough = errors.New("enough leaks")

// Leak says where a credential is, and never what it is.
type Leak struct {
	Commit object.ID
	Path   string // empty for the commit's message
	Line   int    // from 1; 0 when the file as such is the credential
	Rule   string
}

// Prepare starts to load the rules, so that a scan that follows soon need not wait for them.
func Prepare() {
	load := sharedRules()
	go func() {
		var ignored error // the scan gets the same error, or the same panic
		defer logging.Recover(&ignored)
		_, ignored = load()
	}()
}

// Scan finds the first 50 credentials that some commits add, in their order, whether or not the
// last still holds them. A commit adds a line when no parent's version of the file has it.
func Scan(ctx context.Context, repo *git.Repo, patches []git.Patch) ([]Leak, error) {
	if len(patches) == 0 {
		return nil, nil
	}
	rules, err := sharedRules()()
	if err != nil {
		return nil, err
	}
	var objects []object.ID
	for _, patch := range patches {
		objects = append(objects, patch.Commit)
		for _, file := range patch.Files {
			objects = append(append(objects, file.Before...), file.After)
		}
	}
	s := scanner{rules: rules, buffer: make([]byte, pageSize)}
	err = repo.StreamObjects(ctx, objects, func(stream *git.ObjectStream) error {
		for _, patch := range patches {
			if err := s.scanMessage(ctx, stream, patch.Commit); err != nil {
				return err
			}
			for _, file := range patch.Files {
				if err := s.scanFile(ctx, stream, patch.Commit, file); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	return s.leaks, nil
}

// scanner is the state of one Scan.
type scanner struct {
	rules  *ruleSet
	buffer []byte
	page   page
	leaks  []Leak
}

func (s *scanner) scanMessage(ctx context.Context, stream *git.ObjectStream, commit object.ID) error {
	content, err := stream.Next()
	if err != nil {
		return err
	}
	message := bufio.NewReader(content)
	for previous := byte(0); ; { // the headers end at the first empty line
		current, err := message.ReadByte()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if previous == '\n' && current == '\n' {
			return s.scanText(ctx, message, commit, "", nil)
		}
		previous = current
	}
}

func (s *scanner) scanFile(ctx context.Context, stream *git.ObjectStream, commit object.ID, file git.PatchedFile) error {
	known := lineSet{}
	for range file.Before {
		before, err := stream.Next()
		if err != nil {
			return err
		}
		err = readPages(before, s.buffer, func(text []byte, _ int) error {
			known.add(text)
			return ctx.Err()
		})
		if err != nil {
			return err
		}
	}
	after, err := stream.Next()
	if err != nil {
		return err
	}
	for _, r := range s.rules.fileNames {
		if !r.covers(file.Path) {
			continue
		}
		if err := s.report(Leak{Commit: commit, Path: file.Path, Rule: r.id}); err != nil {
			return err
		}
	}
	return s.scanText(ctx, after, commit, file.Path, known)
}

func (s *scanner) scanText(ctx context.Context, text io.Reader, commit object.ID, path string, known lineSet) error {
	return readPages(text, s.buffer, func(text []byte, firstLine int) error {
		if !s.page.load(text, known) {
			return nil
		}
		matches, err := s.rules.search(&s.page, path)
		if err != nil {
			return err
		}
		for _, m := range matches {
			if err := s.report(Leak{Commit: commit, Path: path, Line: firstLine + m.line, Rule: m.rule}); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

func (s *scanner) report(leak Leak) error {
	if !slices.Contains(s.leaks, leak) { // pages overlap
		s.leaks = append(s.leaks, leak)
	}
	if len(s.leaks) == maxLeaks {
		return errEnough
	}
	return nil
}
