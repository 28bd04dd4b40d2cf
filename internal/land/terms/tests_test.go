package terms

import (
	"slices"
	"testing"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

func TestARuleDecidesWhatTheTestsCheckAsks(t *testing.T) {
	const gate = "gate: {command: x}, rules: [{epic: 'fix-*', paths: a, red_first: true}, {epic: 'doc-*', paths: a, red_first: false}, " +
		"{epic: 'own-*', paths: a, tests: false}, {epic: 'wc-*', paths: a}]"
	for _, c := range []struct {
		tests             string
		epic              protocol.EpicID
		applies, redFirst bool
	}{
		{"{}", "wc-1", true, false},
		{"{}", "fix-1", true, true},
		{"{}", "own-1", false, false},
		{"{red_first: true}", "wc-1", true, true},
		{"{red_first: true}", "doc-1", true, false},
		{"{red_first: true}", "unruled-1", true, true},
	} {
		policy := entry(t, "tests: "+c.tests+", "+gate)
		asked, applies := Tests(policy, FirstRule(policy.Rules, c.epic, nil), life.Assigned{})
		if applies != c.applies || asked.RedFirst != c.redFirst || asked.Reports || asked.ApproveEdits {
			t.Errorf("%+v: %t, %+v", c, applies, asked)
		}
	}
	if _, applies := Tests(entry(t, "gate: {command: x}"), nil, life.Assigned{}); applies {
		t.Error("the check applies though the config does not name it")
	}
}

func TestOnlyAGrantThatNamesAFileFreesIt(t *testing.T) {
	policy := entry(t, "tests: {edits: approve}, gate: {command: x, reports: r.xml}")
	lines := said(t, "EPIC wc-3: branch claude/wc-3, scope tests/briefed.sh", "EPIC wc-3 GRANT /tests/add.sh, tests/*.sh")
	asked, _ := Tests(policy, nil, life.Assign(lines, nil))
	if !slices.Equal(asked.Granted, []string{"tests/add.sh"}) || !asked.Reports || !asked.ApproveEdits {
		t.Errorf("got %+v", asked)
	}
}
