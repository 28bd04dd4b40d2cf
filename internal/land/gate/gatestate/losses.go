package gatestate

import (
	"slices"

	"landbot/internal/checks/testreport"
)

func (r Rules) quarantines(test testreport.Test) bool {
	return testreport.Listed(r.Quarantine, test.ID())
}

// lost lists the tests that passed before and did not after. A quarantined test may fail, and one
// that the granted source declares may go.
func (r Rules) lost(before, after *testreport.Report, granted string) []testreport.Test {
	return slices.DeleteFunc(testreport.Lost(before, after), func(test testreport.Test) bool {
		if test.Status == testreport.Failed {
			return r.quarantines(test)
		}
		return granted != "" && after != nil && test.DeclaredIn(granted)
	})
}

func withoutFailures(tests []testreport.Test) []testreport.Test {
	return slices.DeleteFunc(tests, func(test testreport.Test) bool { return test.Status == testreport.Failed })
}

// worse reports whether a run failed a test that passes on main, or did not get as far as that test.
func (r Rules) worse(run, main Run) bool {
	lost := r.lost(main.Report, run.Report, "")
	failed := func(test testreport.Test) bool { return test.Status == testreport.Failed }
	cutShort := run.Report == nil || len(testreport.BrokenAnew(main.Report, run.Report)) > 0
	return slices.ContainsFunc(lost, failed) || cutShort && len(lost) > 0
}

// Forgive turns green the runs in which only quarantined tests failed, and every other test that
// passes on main passed. A failing test can take others down with it, unreported.
func (s *State) Forgive(rules Rules, main Tip) {
	if len(rules.Quarantine) == 0 {
		return
	}
	for _, run := range slices.Clone(s.Runs) {
		newest, _ := s.newest(run.Tree)
		yardstick, known := s.newest(main.Tree)
		if known && newest.Candidate == run.Candidate && rules.forgives(run, yardstick) {
			run.Outcome = Outcome{Result: Green, Reported: true, Report: run.Report}
			s.Add(run)
		}
	}
}

func (r Rules) forgives(run, main Run) bool {
	if run.Result != Red || run.TimedOut || len(run.Report.Breakages()) > 0 {
		return false
	}
	failed := run.Report.With(testreport.Failed)
	other := func(test testreport.Test) bool { return !r.quarantines(test) }
	return len(failed) > 0 && !slices.ContainsFunc(failed, other) && !slices.ContainsFunc(testreport.Lost(main.Report, run.Report), other)
}

// soleGrant is what excuses a loss that one of these merges caused. Among several, a run does not
// say which it was, and one's grant is no excuse for another.
func soleGrant(merges []Tip) string {
	if len(merges) != 1 {
		return ""
	}
	return merges[0].Asks.Granted
}

// losses finds the green prefixes whose runs lack tests that passed before them, and marks the
// proof of a merge that is alone in between. It goes by the runs that the chain has anyway.
func (s *State) losses(rules Rules, tips []Tip) (lossy map[int]bool) {
	main, known := s.newest(tips[0].Tree)
	if !rules.Reports || !known {
		return nil
	}
	lossy = map[int]bool{}
	var (
		yardstick, sound = main.Report, 0 // sound is the longest prefix that is known to lose nothing
		answerable       []Tip            // the merges after that one that must keep every test
	)
	for k := 1; k < len(tips); k++ {
		proof := s.proof(tips[k].Key)
		bound := proof != nil && proof.Doubts == nil
		if bound {
			answerable = append(answerable, tips[k])
		}
		run, finished := s.newest(tips[k].Tree)
		if !finished || run.Report == nil && (!run.Unreported || s.trial(run.Tree).Failures <= rules.Retries) {
			continue
		}
		if len(answerable) == 0 || run.Report != nil && len(withoutFailures(rules.lost(yardstick, run.Report, soleGrant(answerable)))) == 0 {
			sound, answerable = k, nil
			if run.Result == Green {
				yardstick = run.Report
			}
			continue
		}
		lossy[k] = run.Result == Green
		// Any other failed run is the gate's to blame, unless main is red too.
		telling := lossy[k] || run.Unreported || s.RedMain != nil
		// The first merge is compared as its proof compares it, so there the two cannot disagree for ever.
		if telling && bound && sound == k-1 && (proof.Acquitted != run.Tree || k == 1 && lossy[k]) {
			proof.Lossy = true
		}
	}
	return lossy
}
