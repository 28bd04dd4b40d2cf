package checks

import "testing"

func TestWorkThatLeftTheBranchIsReturnedAndWhatIsHeldWaits(t *testing.T) {
	run := GateRun{What: "The check ci/test failed", URL: "https://ci.example.com/7", Output: "FAIL"}
	broke := BrokeBase("main", run)
	answers{
		"the watch's revert": {broke, refuses(CI, "", "ci/test failed on main after this landing", "same branch", "new pull request")},
		"a person's revert":  {RevertedByHand("main", otherSHA), refuses(Merge, "", "Commit ccccccc took this work off main", "same branch")},
		"a rewrite":          {Dropped("main", otherSHA), refuses(Merge, "", "main was rewritten to ccccccc", "new pull request")},
		"too many returns":   {Stopped(3), waits(Desk, "", "returned 3 times", "coordinator or owner")},
	}.match(t)
	if broke.URL != run.URL || broke.Output != run.Output {
		t.Errorf("%+v lacks the failed run's link or output", broke)
	}
}
