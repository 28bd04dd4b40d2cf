package life_test

import (
	"testing"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	. "landbot/internal/life"
)

func review(by Speaker, verdict Verdict, sha object.ID) Review {
	return Review{Text: Text{Author: by.Login, AuthorID: by.ID}, Verdict: verdict, Commit: sha, Writer: by != stranger}
}

func TestWhichReviewsCount(t *testing.T) {
	approves := func(by Speaker) Review { return review(by, Approved, shaA) }
	objects := review(colleague, ChangesRequested, shaA)
	renamed := Speaker{Account: Account{Login: "robert", ID: colleague.ID}}
	for rule, row := range map[string]struct {
		reviews   []Review
		approvals int
		objectors []string
		newest    string
	}{
		"each writer's approval":                {[]Review{approves(colleague), approves(owner)}, 2, nil, "olga"},
		"one writer's only once":                {[]Review{approves(colleague), approves(renamed)}, 1, nil, "robert"},
		"not one of an older sha":               {[]Review{approves(owner), review(colleague, Approved, shaB)}, 1, nil, "olga"},
		"not one that was dismissed":            {[]Review{approves(colleague), review(colleague, Dismissed, shaA)}, 0, nil, ""},
		"not a ghost's":                         {[]Review{approves(ghost), approves(owner)}, 1, nil, "olga"},
		"not the author's own":                  {[]Review{approves(author)}, 0, nil, ""},
		"not a reader's":                        {[]Review{approves(stranger), review(stranger, ChangesRequested, shaA)}, 0, nil, ""},
		"a comment changes nothing":             {[]Review{approves(colleague), review(colleague, Commented, shaA)}, 1, nil, "bob"},
		"asking for changes ends an approval":   {[]Review{approves(colleague), objects}, 0, []string{"bob"}, ""},
		"approving ends a request for changes":  {[]Review{objects, approves(colleague)}, 1, nil, "bob"},
		"a request for changes outlives a push": {[]Review{review(colleague, ChangesRequested, shaB), approves(owner)}, 1, []string{"bob"}, "olga"},
	} {
		equal(t, rule, TallyReviews(row.reviews, author.Account, shaA, Approvers{}), checks.Reviews{Approvals: row.approvals, Objectors: row.objectors})
		newest, approved := NewestApproval(row.reviews, newScene().pull, Approvers{})
		equal(t, rule+": the newest approval", newest.Text.Author, row.newest)
		equal(t, rule+": there is one", approved, row.newest != "")
	}
}

func TestWhoseApprovalCounts(t *testing.T) {
	bot := Account{Login: "helper[bot]", ID: 77}
	byApp := func(verdict Verdict) Review {
		return Review{Text: Text{Author: bot.Login, AuthorID: bot.ID}, Verdict: verdict, Commit: shaA, App: true}
	}
	bobs, olgas, asked := review(colleague, Approved, shaA), review(owner, Approved, shaA), review(colleague, Approved, shaA)
	asked.Requester = true
	only := func(listed ...Account) Approvers { return Approvers{Named: true, Listed: listed} }
	for rule, row := range map[string]struct {
		reviews   []Review
		approvers Approvers
		want      checks.Reviews
		newest    string
	}{
		"an App's request for changes blocks": {[]Review{byApp(ChangesRequested)}, Approvers{}, checks.Reviews{Objectors: []string{bot.Login}}, ""},
		"its approval ends that, and no more": {[]Review{byApp(ChangesRequested), byApp(Approved)}, Approvers{}, checks.Reviews{Discounted: []string{bot.Login}}, ""},
		"a listed App's approval counts":      {[]Review{byApp(Approved)}, only(bot), checks.Reviews{Approvals: 1, ByApprovers: 1}, bot.Login},
		"an approver's, not a later writer's": {[]Review{olgas, bobs}, only(owner.Account), checks.Reviews{Approvals: 2, ByApprovers: 1}, "olga"},
		"no approver has reviewed":            {[]Review{bobs}, only(), checks.Reviews{Approvals: 1}, ""},
		"an approver must be a writer":        {[]Review{review(stranger, Approved, shaA)}, only(stranger.Account), checks.Reviews{}, ""},
		"any writer may still object":         {[]Review{review(colleague, ChangesRequested, shaA)}, only(), checks.Reviews{Objectors: []string{"bob"}}, ""},
		"not whoever asked for the work":      {[]Review{asked}, only(colleague.Account), checks.Reviews{Discounted: []string{"bob"}}, ""},
	} {
		equal(t, rule, TallyReviews(row.reviews, author.Account, shaA, row.approvers), row.want)
		newest, _ := NewestApproval(row.reviews, newScene().pull, row.approvers)
		equal(t, rule+": the newest approval", newest.Text.Author, row.newest)
	}
}
