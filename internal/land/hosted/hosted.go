// Package hosted is a repository on a forge as its lander sees it, for the server and the command
// line alike: the cached forge, and the other workers' pull requests that a request may build on.
package hosted

import (
	"context"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/roles"
	"landbot/internal/forge/view"
	"landbot/internal/git/mirror"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

// Repo is not safe for concurrent use.
type Repo struct {
	*view.View
	API    forge.Repo
	Roles  *roles.Roles
	Mirror *mirror.Mirror
	// Policies is the config's entries for it, in order; at least one.
	Policies config.Policies

	pullHeads map[object.ID][]int // of every pull request there has been, as of listed
	listed    time.Time
	epics     map[int][]protocol.EpicID // that closed pull requests speak of
}

// ByWorker reports whether a listed worker opened a pull request.
func (r *Repo) ByWorker(ctx context.Context, pull forge.Pull) (bool, error) {
	return r.Roles.Among(ctx, pull.OpenedBy(), r.Policies.OrFirst(pull.Base).Workers...)
}

// WorkerPulls lists the open pull requests by listed workers, as of the last sync. Anyone else's
// count for nothing, or a stranger could hold up an epic by opening one on its commits.
func (r *Repo) WorkerPulls(ctx context.Context) ([]forge.Pull, error) {
	var pulls []forge.Pull
	for _, pull := range r.OpenPulls() {
		listed, err := r.ByWorker(ctx, pull)
		if err != nil {
			return nil, err
		}
		if listed {
			pulls = append(pulls, pull)
		}
	}
	return pulls, nil
}

// Forks lists the numbers of those pull requests whose heads no branch holds.
func Forks(pulls []forge.Pull) []int {
	var numbers []int
	for _, pull := range pulls {
		if pull.Fork {
			numbers = append(numbers, pull.Number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// LiveHead is where git has a pull request's head.
func (r *Repo) LiveHead(pull forge.Pull) object.ID {
	if pull.Fork {
		return r.Mirror.Refs()[mirror.PullRef(pull.Number)]
	}
	return r.Mirror.Tip(pull.Branch)
}

// Heads maps the live head of each pull request to its number.
func (r *Repo) Heads(pulls []forge.Pull) map[object.ID]int {
	heads := make(map[object.ID]int, len(pulls))
	for _, pull := range pulls {
		heads[r.LiveHead(pull)] = pull.Number
	}
	return heads
}

// ClosedAt lists the pull requests by listed workers that were closed unmerged at one of the commits.
func (r *Repo) ClosedAt(ctx context.Context, commits []object.ID) ([]checks.ClosedPull, error) {
	numbers, err := r.pullsAt(ctx, commits)
	if err != nil {
		return nil, err
	}
	var closed []checks.ClosedPull
	for _, number := range numbers {
		pull, err := r.Pull(ctx, number)
		if err != nil {
			return nil, err
		}
		if pull.Open || pull.Merged {
			continue
		}
		listed, err := r.ByWorker(ctx, pull)
		if err == nil && listed {
			err = r.readEpics(ctx, pull)
			closed = append(closed, checks.ClosedPull{Number: number, Branch: pull.Branch, Epics: r.epics[number]})
		}
		if err != nil {
			return nil, err
		}
	}
	return closed, nil
}

// pullsAt asks git, since a forge keeps a ref for each pull request for good, and listing them all
// is one call. The view knows those that were closed since.
func (r *Repo) pullsAt(ctx context.Context, commits []object.ID) ([]int, error) {
	if r.pullHeads == nil || !r.listed.Equal(r.Listed()) {
		heads, err := r.Mirror.PullHeads(ctx)
		if err != nil {
			return nil, err
		}
		r.pullHeads, r.listed, r.epics = heads, r.Listed(), map[int][]protocol.EpicID{}
	}
	var numbers []int
	for _, commit := range commits {
		numbers = slices.Concat(numbers, r.pullHeads[commit], r.ClosedOn(commit))
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), nil
}

// readEpics finds the epics that a pull request's title and lines speak of.
func (r *Repo) readEpics(ctx context.Context, pull forge.Pull) error {
	if _, known := r.epics[pull.Number]; known {
		return nil
	}
	texts, err := r.API.Comments(ctx, pull.Number)
	if err != nil {
		return err
	}
	r.epics[pull.Number] = life.EpicsOf(pull, texts)
	return nil
}
