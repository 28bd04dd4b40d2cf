package life

import (
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// TestsToApprove lists the findings of the tests check that an owner can let through.
func (a Answer) TestsToApprove() []checks.Finding {
	return slices.DeleteFunc(slices.Clone(a.Findings), func(f checks.Finding) bool { return f.Check != checks.Tests || !f.Waiting })
}

// weighApproval decides whether an approval that has just been kept clears the tests check. An
// owner who approved before that check spoke, say for the fence, has not seen what it found.
func (b *Book) weighApproval(key string, policy Policy) {
	at := slices.IndexFunc(b.lines, func(line Line) bool { return line.Key == key })
	if at < 0 {
		return
	}
	line := b.lines[at]
	epic := b.epic(line.Epic)
	switch {
	case b.followsFinding(line) && !b.mayBeReposted(line, policy):
		line.ClearsTests = true
		b.saveLine(line)
	case policy.signsApprovals() && epic.State != "" && !slices.Contains(epic.SignedEarly, line.SHA):
		b.editEpic(line.Epic, b.now, func(epic *Epic) { epic.SignedEarly = append(epic.SignedEarly, line.SHA) })
	}
}

// followsFinding reports whether any READY of the approved sha had been shown a finding of the
// tests check when the approval was written. A forge's clock has whole seconds.
func (b *Book) followsFinding(approval Line) bool {
	return slices.ContainsFunc(b.requestsOf(approval.Epic), func(request *Request) bool {
		shown := request.TestsShown
		return request.SHA == approval.SHA && !shown.IsZero() && !approval.Said.At.Before(shown.Truncate(time.Second))
	})
}

// mayBeReposted reports whether a signature may be older than its line, since anyone can post one.
// It does not compare signatures, which can be spelled in many ways that all verify.
func (b *Book) mayBeReposted(approval Line, policy Policy) bool {
	if !policy.signsApprovals() || record.VerifyTestsApproval(policy.OwnerKeys, policy.Repo, string(approval.Epic), approval.SHA, approval.Signature) {
		return false
	}
	early := func(other Line) bool {
		return other.Verb == protocol.Approve && other.SHA == approval.SHA && other.Signature != "" && !other.ClearsTests && other.Key != approval.Key
	}
	return slices.Contains(b.epic(approval.Epic).SignedEarly, approval.SHA) || slices.ContainsFunc(b.linesOf(approval.Epic), early)
}
