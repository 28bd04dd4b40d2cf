package life_test

import (
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/checks"
	. "landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/test/lifetest"
)

func signs(h *Hearing) { h.Policy = signing }

func carrying(line protocol.Line) twist {
	return func(h *Hearing) { h.Policy, h.Added[0].Line = signing, line }
}

func TestWhoMaySayWhat(t *testing.T) {
	const worker, leads = "the epic's worker, a coordinator or an owner", "a coordinator or an owner"
	var counts checks.Finding
	signed, unsigned := signedBy(ownerKey, lifetest.Repo), checks.Unsigned(lifetest.Repo, parse(approveA))
	for rule, row := range map[string]struct {
		by     Speaker
		line   string
		twists []twist
		want   checks.Finding
	}{
		"READY from the author":             {author, readyA, nil, counts},
		"READY from a coordinator":          {coordinator, readyA, nil, counts},
		"READY from an owner":               {owner, readyA, nil, counts},
		"READY from an unlisted author":     {unlisted, readyA, nil, checks.NotAWorker("ann")},
		"READY from another worker":         {colleague, readyA, nil, checks.NotTheAuthor("bob", "ann")},
		"READY under the author's old name": {namesake, readyA, nil, checks.NotTheAuthor("ann", "ann")},
		"READY under an owner's old name":   {impostor, readyA, nil, checks.NameTaken("olga")},
		"READY from a deleted account":      {ghost, readyA, nil, checks.NotTheAuthor("ghost", "ann")},
		"READY by an unknown editor":        {owner, readyA, []twist{unknownEditor}, checks.UnknownEditor()},
		"READY on an issue":                 {owner, readyA, []twist{onIssue}, checks.NotOnPull()},

		"CANCEL from the author":                  {author, cancel, nil, counts},
		"CANCEL from an unlisted author":          {unlisted, cancel, nil, counts},
		"CANCEL from a coordinator":               {coordinator, cancel, nil, counts},
		"CANCEL by an unknown editor":             {author, cancel, []twist{unknownEditor}, counts},
		"CANCEL from another worker":              {colleague, cancel, nil, checks.NotTheirs("bob", worker)},
		"CANCEL under an owner's old name":        {impostor, cancel, nil, checks.NameTaken("olga")},
		"BLOCKED of nobody's epic, by a worker":   {colleague, blocked, []twist{onIssue}, counts},
		"BLOCKED of nobody's epic, by a stranger": {stranger, blocked, []twist{onIssue}, checks.NotTheirs("sam", worker)},

		"a brief from a coordinator":            {coordinator, brief, nil, counts},
		"a brief from a worker":                 {author, brief, nil, checks.NotTheirs("ann", leads)},
		"a grant from an owner":                 {owner, grant, nil, counts},
		"a grant under an owner's old name":     {impostor, grant, nil, checks.NameTaken("olga")},
		"a grant to oneself":                    {owningSelf, grant, nil, counts},
		"a grant to oneself, with owner_keys":   {owningSelf, grant, []twist{signs}, checks.OwnBrief()},
		"a grant from another, with owner_keys": {owner, grant, []twist{signs}, counts},
		"a grant by an unknown editor":          {owner, grant, []twist{unknownEditor}, checks.UnknownEditor()},
		"a worker's grant, edited unseen":       {author, grant, []twist{unknownEditor}, checks.NotTheirs("ann", leads)},

		"APPROVE from an owner":             {owner, approveA, nil, counts},
		"APPROVE from a coordinator":        {coordinator, approveA, nil, checks.NotTheirs("cleo", "an owner")},
		"APPROVE of one's own work":         {owningSelf, approveA, nil, checks.OwnApproval()},
		"APPROVE under an owner's old name": {impostor, approveA, nil, checks.NameTaken("olga")},
		"APPROVE from a deleted account":    {ghost, approveA, nil, checks.NotTheirs("ghost", "an owner")},
		"APPROVE by an unknown editor":      {owner, approveA, []twist{unknownEditor}, checks.UnknownEditor()},

		"a signed APPROVE, whoever posts it":     {stranger, approveA, []twist{carrying(signed), unknownEditor}, counts},
		"an owner's APPROVE without a signature": {owner, approveA, []twist{signs}, unsigned},
		"APPROVE signed with another key":        {owner, approveA, []twist{carrying(signedBy(keyOf(3), lifetest.Repo))}, unsigned},
		"APPROVE signed for another repository":  {owner, approveA, []twist{carrying(signedBy(ownerKey, "acme/else"))}, unsigned},
	} {
		s := newScene()
		s.say(row.by, row.line, row.twists...)
		var want []checks.Finding
		if row.want != counts {
			want = append(want, row.want)
		}
		equal(t, rule, s.objections(), want)
		equal(t, rule+": it takes effect", len(s.Lines)+len(s.OpenRequests()) == 1, want == nil)
	}
}

func TestOnTheCommandLineTheKeyIsTheAuthority(t *testing.T) {
	ready, signed := parse(readyA), signedBy(ownerKey, lifetest.Repo)
	given := []protocol.Line{parse(brief), parse("EPIC wc-9 GRANT ci/"), parse(approveA)}
	admission := AdmitGiven(ready, given, Policy{})
	equal(t, "the epic's own briefs", admission.Briefs, []Line{{Line: given[0]}})
	equal(t, "the approval", admission.Approval, &record.Approval{By: "command-line"})
	equal(t, "an approval of another sha", AdmitGiven(parse(readyB), given, Policy{}).Approval, nil)
	equal(t, "an unsigned approval, with owner_keys", AdmitGiven(ready, given, signing).Approval, nil)
	equal(t, "a signed approval names its key", AdmitGiven(ready, []protocol.Line{signed}, signing).Approval,
		&record.Approval{By: ssh.FingerprintSHA256(ownerKey.PublicKey()), Signature: signed.Signature})
}
