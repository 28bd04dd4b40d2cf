package gatestate

import "testing"

func TestWhatMakesARunWorseThanARedMain(t *testing.T) {
	main := runOf("m:red=Add,!Old,Sub")
	for run, want := range map[string]bool{
		"x:red=Add,!Old,Sub":      false,
		"x:red=!Add,!Old,Sub":     true,
		"x:red=Add,!Old":          false, // that is the proof's to find
		"x:red=Add,!Old,#toy":     true,
		"x:red=Add,!Old,Sub,#new": false,
		"x:red":                   true,
	} {
		if got := reports.worse(runOf(run), main); got != want {
			t.Errorf("%s: %t", run, got)
		}
	}
}

func TestQuarantineForgivesOnlyTheNewestRunBesideMains(t *testing.T) {
	for runs, want := range map[string]bool{
		"m:green=Add,Sub ma:red=Add,!Sub":                      true,
		"ma:red=Add,!Sub":                                      false,
		"m:green=Add,Sub ma:red@1=Add,!Sub ma:red@2=!Add,!Sub": false,
		"m:green=Add,Sub ma:red=Add,Sub":                       false, // it failed outside its tests
	} {
		s := stateOf(runs)
		s.Forgive(Rules{Reports: true, Quarantine: []string{"Sub"}}, Tip{Tree: "m"})
		if s.trial("ma").Green != want {
			t.Errorf("%s: forgiven should be %t", runs, want)
		}
	}
}

func TestWhichMergeIsAskedAboutALoss(t *testing.T) {
	for name, c := range map[string]struct {
		runs      string
		acquitted bool
		want      string
	}{
		"none":                              {runs: "ma:green=Add mab:green=Add"},
		"the one that is alone in between":  {runs: "ma:green=Add mab:green=Mul", want: "b"},
		"neither of two":                    {runs: "mab:green=Mul"},
		"one that drops what the last adds": {runs: "ma:green=Add,Mul mab:green=Add", want: "b"},
		"a failed run is no yardstick":      {runs: "ma:red=!Add mab:green=Mul", want: "b"},
		"a failure is the gate's":           {runs: "ma:red=!Mul"},
		"so is one with no report":          {runs: "ma:red ma:red"},
		"a missing report is retried first": {runs: "ma:unreported"},
		"and then asked about":              {runs: "ma:unreported ma:unreported", want: "a"},
		"but only once":                     {runs: "ma:unreported ma:unreported", acquitted: true},
		"a later merge is asked only once":  {runs: "ma:green=Add mab:green=Mul", acquitted: true},
		"the first is asked again":          {runs: "ma:green=Mul", acquitted: true, want: "a"},
	} {
		s, tips := stateOf("m:green=Add "+c.runs), chainOf("ab", "").Tips
		s.Proofs = []Proof{{Key: "a"}, {Key: "b"}}
		if c.acquitted {
			s.Proofs[0].Acquitted, s.Proofs[1].Acquitted = "ma", "mab"
		}
		s.losses(Rules{Reports: true, Retries: 1}, tips)
		var asked string
		for _, proof := range s.Proofs {
			if proof.Lossy {
				asked += proof.Key
			}
		}
		if asked != c.want {
			t.Errorf("%s: %q, want %q", name, asked, c.want)
		}
	}
}

func TestNoLossIsSeenWithoutReportsOrMainsRun(t *testing.T) {
	tips := chainOf("a", "").Tips
	if lossy := stateOf("m:green=Add ma:green=Mul").losses(Rules{}, tips); lossy != nil {
		t.Errorf("without reports: %v", lossy)
	}
	if lossy := stateOf("ma:green=Mul").losses(reports, tips); lossy != nil {
		t.Errorf("without main's run: %v", lossy)
	}
}
