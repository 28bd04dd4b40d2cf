// Package clash finds the landings that an epic has run into, for a refusal to name.
package clash

import (
	"context"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// maxLandings is how far back a search goes.
const maxLandings = 200

// Search is among the landings that one commit has and a worker's lacks.
type Search struct {
	Repo    *git.Repo
	Onto    object.ID
	Worker  object.ID
	Waiting map[object.ID]protocol.EpicID // the merges up to Onto that have not landed
}

// Lacked lists those landings with the paths that they changed.
func (s Search) Lacked(ctx context.Context) (lacked checks.Lacked, err error) {
	steps, count, err := s.Repo.StepsLacked(ctx, s.Worker, s.Onto, maxLandings)
	if err != nil {
		return lacked, err
	}
	lacked.Count = count
	err = s.Repo.WithReader(ctx, func(reader *git.Reader) error {
		for _, step := range steps {
			landing, err := s.named(reader, step.Commit)
			if err != nil {
				return err
			}
			lacked.Newest = append(lacked.Newest, checks.LackedLanding{Landing: landing, Changes: object.ChangesOf(step.Edits)})
		}
		return nil
	})
	return lacked, err
}

// named leaves out the commit of a merge that waits, which differs from pass to pass.
func (s Search) named(reader *git.Reader, id object.ID) (checks.Landing, error) {
	if epic, waits := s.Waiting[id]; waits {
		return checks.Landing{Epic: epic}, nil
	}
	commit, err := reader.Commit(id)
	subject, _, _ := strings.Cut(commit.Message, "\n")
	landing := checks.Landing{Commit: id, Subject: strings.Clone(strings.TrimSpace(subject))}
	if entry, unread := record.Parse(commit.Message); unread == nil && entry.Kind == record.Epic {
		landing.Epic = protocol.EpicID(strings.Clone(entry.Epic))
	}
	return landing, err
}
