package hook

import (
	"errors"
	"fmt"

	"landbot/internal/git/object"
	"landbot/internal/record"
)

// maxUnrecorded ends the walk through a push that is already sure to be refused.
const maxUnrecorded = 1000

// ending is why a walk stopped.
type ending int

const (
	atOldTip ending = iota
	atRoot
	amongUnrecorded
)

// chain is the new first-parent commits of an update, newest first.
type chain struct {
	ids  []object.ID
	raws [][]byte
	end  ending
}

// walk follows the parents in the commit objects themselves, so no graft, shallow boundary or
// commit-graph file has a say.
func (j *judge) walk(u update) (chain, error) {
	var c chain
	unrecorded := 0
	for id := u.next; id != u.old; {
		raw, err := j.objects.Commit(id)
		if err != nil {
			return c, err
		}
		commit, err := object.ParseCommit(raw)
		if err != nil {
			return c, fmt.Errorf("%s is not a commit", id)
		}
		c.ids, c.raws = append(c.ids, id), append(c.raws, raw)
		if _, err := record.Parse(commit.Message); errors.Is(err, record.ErrNoRecord) {
			unrecorded++
		}
		switch {
		case len(commit.Parents) == 0:
			c.end = atRoot
			return c, nil
		case unrecorded == maxUnrecorded:
			c.end = amongUnrecorded
			return c, nil
		}
		id = commit.Parents[0]
	}
	return c, nil
}
