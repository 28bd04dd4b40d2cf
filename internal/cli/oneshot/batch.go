package oneshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"landbot/internal/forge"
	"landbot/internal/forge/roles"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/land/hosted"
	"landbot/internal/land/terms"
	"landbot/internal/life"
	"landbot/internal/protocol"
)

func keyOf(index int) string { return strconv.Itoa(index) }

// batch reads the forge, if there is one, fetches, and makes a request of each line.
func (r *run) batch(ctx context.Context, lines map[int]protocol.Line) (batch land.Batch, err error) {
	var others []forge.Pull
	if r.forge != nil {
		batch.Confirm = r.forge.confirm
		if others, err = r.forge.workerPulls(ctx); err != nil {
			return batch, err
		}
	}
	forks := hosted.Forks(others)
	for _, i := range slices.Sorted(maps.Keys(lines)) {
		request, err := r.request(ctx, i, lines[i])
		if err != nil {
			return batch, err
		}
		batch.Requests = append(batch.Requests, request)
		if request.Pull.Fork && !slices.Contains(forks, request.Pull.Number) {
			forks = append(forks, request.Pull.Number)
		}
	}
	if err := r.lander.Mirror.Refresh(ctx, forks...); err != nil {
		return batch, err
	}
	if err := r.borrow(ctx, batch.Requests); err != nil {
		return batch, err
	}
	if r.lander.Mirror.Tip(r.Base) != "" { // or else the lander says that there is no such branch
		if err := r.addNeeds(ctx, batch.Requests); err != nil {
			return batch, err
		}
	}
	// Work that contains another line's sha waits for that, unless that has landed.
	batch.Heads = map[object.ID]int{}
	for _, result := range r.results {
		batch.Heads[result.SHA] = 0
	}
	if r.forge != nil {
		maps.Copy(batch.Heads, r.forge.Heads(others))
	}
	return batch, nil
}

func (r *run) request(ctx context.Context, i int, line protocol.Line) (request land.Request, err error) {
	request = land.Request{
		Key: keyOf(i), Epic: line.Epic, SHA: line.SHA, By: cmp.Or(r.User, life.KeyHolder.Login), Pull: land.Pull{URL: line.URL, Base: r.Base},
	}
	request.Queued = r.results[i].State == life.Queued
	_, request.Pull.Number, _ = protocol.PullNumber(line.URL)
	author, who := life.Account{Login: r.User}, &roles.Roles{}
	if r.forge != nil {
		who = r.forge.Roles
		pull, found, err := r.forge.pullAt(ctx, line.URL)
		if err != nil {
			return request, err
		}
		if found {
			author, request.Pull = pull.OpenedBy(), land.PullOf(pull)
		}
	}
	if len(r.Heads) > 0 {
		request.Pull.Branch = r.Heads[min(i, len(r.Heads)-1)]
	}
	request.Pull.Branch = cmp.Or(request.Pull.Branch, r.found[i])
	given := life.AdmitGiven(line, r.Directives, terms.Life(r.Repo, r.Policy))
	request.Briefs, request.Approval, request.ClearsTests = given.Briefs, given.Approval, given.ClearsTests
	request.Rules, err = who.Rules(ctx, r.Policy, author)
	return request, err
}
