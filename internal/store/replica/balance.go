package replica

import (
	"context"
	"maps"
	"slices"
	"strings"

	"go.uber.org/zap"
)

// share is how many of so many repositories fall to one of a team. The oldest members take the
// remainder, so a newcomer moves no more than it must.
func share(repos, team, seniors int) int {
	if seniors < repos%team {
		return repos/team + 1
	}
	return repos / team
}

// balance brings the locks in line with this replica's share. A team is the replicas that want the
// very same repositories. Its shares add up to all of them, so none goes unserved even while
// replicas disagree on the config.
func (p *Peers) balance(ctx context.Context, s *session) error {
	p.mu.Lock()
	wanted := slices.Sorted(maps.Keys(p.wanted))
	p.mu.Unlock()
	team, seniors, err := s.team(ctx, strings.Join(wanted, " "))
	if err != nil {
		return err
	}
	due := share(len(wanted), team, seniors)
	kept := p.keep(ctx, wanted, due)
	if err := s.unlock(ctx, p.vacated()); err != nil {
		return err
	}
	var taken []string
	if kept < due {
		p.mu.Lock()
		others := slices.DeleteFunc(slices.Clone(wanted), func(repo string) bool { return p.tenures[repo] != nil })
		p.mu.Unlock()
		if taken, err = s.lock(ctx, others, due-kept); err != nil {
			return err
		}
	}
	p.begin(taken, wanted)
	if len(taken) > 0 {
		p.log.Info("took repositories", zap.Int("taken", len(taken)), zap.Int("owned", kept+len(taken)), zap.Int("replicas", team))
	}
	return nil
}

// keep ends the tenures that are unwanted or beyond the share, and counts the rest.
func (p *Peers) keep(ctx context.Context, wanted []string, due int) int {
	var kept, ended []string
	for _, repo := range p.Owned() {
		if _, found := slices.BinarySearch(wanted, repo); found {
			kept = append(kept, repo)
		} else {
			ended = append(ended, repo)
		}
	}
	if len(kept) > due {
		kept = p.busyFirst(ctx, kept)
		kept, ended = kept[:due], append(ended, kept[due:]...)
	}
	if len(ended) > 0 {
		p.log.Info("giving up repositories", zap.Int("given", len(ended)), zap.Int("owned", len(kept)))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, repo := range ended {
		p.tenures[repo].end()
	}
	return len(kept)
}

// busyFirst orders repositories so that a move interrupts as few gates as it can.
func (p *Peers) busyFirst(ctx context.Context, repos []string) []string {
	ctx, cancel := context.WithTimeout(ctx, beat/2)
	defer cancel()
	busy, _ := p.busy(ctx) // without an answer, any order will do
	rank := map[string]int{}
	for _, repo := range busy {
		rank[repo] = -1
	}
	slices.SortStableFunc(repos, func(a, b string) int { return rank[a] - rank[b] })
	return repos
}

// vacated forgets the ended tenures under which nothing runs any more, and lists them.
func (p *Peers) vacated() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var repos []string
	for repo, held := range p.tenures {
		if held.users == 0 && held.Err() != nil {
			repos = append(repos, repo)
			delete(p.tenures, repo)
		}
	}
	return repos
}

func (p *Peers) begin(taken, considered []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, repo := range taken {
		held := &tenure{}
		held.Context, held.end = context.WithCancel(context.Background())
		p.tenures[repo] = held
		if p.wanted[repo] {
			p.incoming[repo] |= TakenOver
		} else {
			p.incoming[repo] |= Started
		}
		signal(p.arrived)
	}
	for _, repo := range considered {
		if _, still := p.wanted[repo]; still {
			p.wanted[repo] = true
		}
	}
}
