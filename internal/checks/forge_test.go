package checks

import (
	"testing"

	"landbot/internal/checks/ci"
)

func TestTheForgesFactsAreJudgedAgainAndNoOthers(t *testing.T) {
	for name, row := range (table{
		"nothing changed":           {func(*Facts) {}, nil},
		"it became a draft":         {func(f *Facts) { f.Pull.Draft = true }, findings{refuses(Head, "", "draft")}},
		"one beneath it is closed":  {func(f *Facts) { f.Head.Closed = []ClosedPull{{Number: 4}} }, findings{refuses(Head, "", "#4")}},
		"a check turned red":        {func(f *Facts) { f.CI = []ci.Result{{Name: "unit", State: ci.Failure}} }, findings{refuses(CI, "", "unit")}},
		"a check runs again":        {func(f *Facts) { f.CI = []ci.Result{{Name: "unit", State: ci.Pending}} }, findings{waits(CI, "", "unit")}},
		"an approval is gone":       {func(f *Facts) { f.Reviews = Reviews{Required: 2, Approvals: 1} }, findings{waits(Review, "")}},
		"git's facts are not asked": {changing(added("vault/key")), nil},
	}) {
		t.Run(name, func(t *testing.T) {
			facts := passing()
			row.given(&facts)
			row.want.match(t, JudgeForge(facts))
		})
	}
}
