package checks

import "testing"

func TestReviewRulesAreKept(t *testing.T) {
	reviewed := func(reviews Reviews) func(*Facts) { return func(f *Facts) { f.Reviews = reviews } }
	table{
		"no review is needed unless one is required": {reviewed(Reviews{}), nil},
		"a required approval is waited for": {
			reviewed(Reviews{Required: 1}),
			findings{waits(Review, "", "aaaaaaa has 0 of the 1 approving reviews")},
		},
		"one approval is not two": {reviewed(Reviews{Required: 2, Approvals: 1}), findings{waits(Review, "", "1 of the 2")}},
		"enough approvals pass":   {reviewed(Reviews{Required: 2, Approvals: 2}), nil},
		"so do more":              {reviewed(Reviews{Required: 2, Approvals: 3}), nil},
		"approvals do not outvote a request for changes": {
			reviewed(Reviews{Required: 1, Approvals: 3, Objectors: []string{"bob"}}),
			findings{waits(Review, "", "A request for changes by bob stands")},
		},
		"objectors and lacking approvals are both named": {
			reviewed(Reviews{Required: 1, Objectors: []string{"bob", "carol"}}),
			findings{waits(Review, "", "by bob, carol stands"), waits(Review, "", "0 of the 1")},
		},
		"an owner's APPROVE is no review": {
			func(f *Facts) { f.Approved, f.Reviews.Required = true, 1 },
			findings{waits(Review, "")},
		},
	}.judge(t, passing)
}
