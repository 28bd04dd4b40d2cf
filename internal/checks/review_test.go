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

func TestARulesApprovalsComeFromItsApprovers(t *testing.T) {
	reviewed := func(reviews Reviews) func(*Facts) {
		return func(f *Facts) {
			f.Policy.Approvals, f.Policy.Approvers, f.Reviews = 1, []string{"dave", "acme/leads"}, reviews
		}
	}
	table{
		"other writers' do not count": {
			reviewed(Reviews{Required: 1, Approvals: 2}),
			findings{waits(Review, "", "0 of the 1 approvals by its rule's approvers", "dave, acme/leads")},
		},
		"an approver's does":                      {reviewed(Reviews{Required: 1, Approvals: 1, ByApprovers: 1}), nil},
		"the forge's greater number is kept too":  {reviewed(Reviews{Required: 2, Approvals: 1, ByApprovers: 1}), findings{waits(Review, "", "1 of the 2", "write access")}},
		"and any writer may make that number up":  {reviewed(Reviews{Required: 2, Approvals: 2, ByApprovers: 1}), nil},
		"an approval that is discounted is named": {reviewed(Reviews{Required: 1, Discounted: []string{"bob"}}), findings{waits(Review, "", "by bob does not count")}},
	}.judge(t, passing)
}
