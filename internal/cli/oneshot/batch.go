package oneshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/crypto/ssh"

	"landbot/internal/bot/intake"
	"landbot/internal/git/object"
	"landbot/internal/land"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// nobody stands in a record for whoever held the key, when --user names no one.
const nobody = "command-line"

func keyOf(index int) string { return strconv.Itoa(index) }

// batch reads the forge, if there is one, fetches, and makes a claim of each line.
func (r *run) batch(ctx context.Context, lines map[int]protocol.Line) (land.Batch, error) {
	batch := land.Batch{Heads: map[object.ID]int{}}
	if r.forge != nil {
		r.forge.Begin(true)
		batch.Confirm = r.forge.confirm
	}
	var forks []int
	for _, i := range slices.Sorted(maps.Keys(lines)) {
		claim, err := r.claim(ctx, i, lines[i])
		if err != nil {
			return batch, err
		}
		batch.Requests = append(batch.Requests, claim)
		if claim.Pull.Fork {
			forks = append(forks, claim.Pull.Number)
		}
	}
	// Work that contains another line's sha waits for that, unless that has landed.
	for _, result := range r.results {
		batch.Heads[result.SHA] = 0
	}
	if r.forge != nil {
		if err := r.forge.addHeads(ctx, r.Policy, batch.Heads); err != nil {
			return batch, err
		}
	}
	return batch, r.lander.Mirror.Refresh(ctx, forks...)
}

func (r *run) claim(ctx context.Context, i int, line protocol.Line) (claim land.Request, err error) {
	claim = land.Request{Key: keyOf(i), Epic: line.Epic, SHA: line.SHA, By: cmp.Or(r.User, nobody), Pull: land.Pull{URL: line.URL, Base: r.Base}}
	_, claim.Pull.Number, _ = protocol.PullNumber(line.URL)
	author, roles := r.User, &intake.Roles{}
	if r.forge != nil {
		roles = r.forge.roles
		pull, found, err := r.forge.pullAt(ctx, line.URL)
		if err != nil {
			return claim, err
		}
		if found {
			author, claim.Pull = pull.Author, land.PullOf(pull)
		}
	}
	if len(r.Heads) > 0 {
		claim.Pull.Branch = r.Heads[min(i, len(r.Heads)-1)]
	}
	for _, directive := range r.Directives {
		switch {
		case !directive.Epic.Is(line.Epic):
		case directive.Verb == protocol.Brief || directive.Verb == protocol.Grant:
			claim.Briefs = append(claim.Briefs, land.Brief{Line: directive})
		case directive.Verb == protocol.Approve && directive.SHA == line.SHA:
			claim.Approval = cmp.Or(claim.Approval, r.approval(directive))
		}
	}
	claim.Rules, err = roles.Rules(ctx, r.Policy, author)
	return claim, err
}

// approval is nil for a line that owner_keys does not let count. Without owner_keys, holding the
// signing key is the authority.
func (r *run) approval(line protocol.Line) *record.Approval {
	if len(r.Policy.OwnerKeys) == 0 {
		return &record.Approval{By: nobody}
	}
	for _, key := range r.Policy.OwnerKeys {
		if record.VerifyApproval([]ssh.PublicKey{key}, r.Repo, string(line.Epic), line.SHA, line.Signature) {
			return &record.Approval{By: ssh.FingerprintSHA256(key), Signature: line.Signature}
		}
	}
	return nil
}
