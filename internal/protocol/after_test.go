package protocol

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func numbered(format string, count int) string {
	var items []string
	for n := range count {
		items = append(items, fmt.Sprintf(format, n+1))
	}
	return strings.Join(items, ", ")
}

func TestAfterAndRevertCountAsPeopleTypeThem(t *testing.T) {
	both := Line{Verb: After, After: []EpicID{"wc-1", "CR-8"}}
	for text, want := range map[string]Line{
		"EPIC wc-3 AFTER wc-1, CR-8":               both,
		"**EPIC wc-3 AFTER** 'wc-1','CR-8'.\r\n":   both,
		"epic wc-3 after wc-1 and CR-8, WC-1":      both,
		"EPIC wc-3 AFTER None":                     {Verb: After},
		"EPIC wc-3 REVERT it counts docs/** twice": {Verb: Revert, Reason: "it counts docs/** twice"},
		"**Epic wc-3 REVERT:** — it is slow":       {Verb: Revert, Reason: "it is slow"},
		"'EPIC wc-3 REVERT it is slow'":            {Verb: Revert, Reason: "it is slow"},
	} {
		want.Epic = "wc-3"
		if got, err := ParseLine(fill(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %s, %v", text, asJSON(got), err)
		}
	}
	if got, _ := ParseLine("EPIC REVERT-1 REVERT slow"); got.Reason != "slow" {
		t.Errorf("an id that starts like the verb gave %s", asJSON(got))
	}
	if got, _ := ParseLine("EPIC wc-3 AFTER " + numbered("a-%d", MaxAfter)); len(got.After) != MaxAfter {
		t.Errorf("a line at the limit gave %s", asJSON(got))
	}
}

func TestAnUnreadableAfterOrRevertNamesItsCause(t *testing.T) {
	for text, cause := range map[string]string{
		"EPIC wc-3 AFTER":                                 "names no epic",
		"EPIC wc-3 AFTER #12":                             `"#12" is no epic's id`,
		"EPIC wc-3 AFTER none, wc-1":                      `"none" is no epic's id`,
		"EPIC wc-3 AFTER " + numbered("a-%d", MaxAfter+1): "more than 20",
		"Note that EPIC wc-3 AFTER wc-1 holds":            "inside a sentence",
		"EPIC wc-3 REVERT":                                "no reason",
		"Epic wc-3 revert was needed":                     "only in capitals",
		"We could say EPIC wc-3 REVERT too slow":          "inside a sentence",
	} {
		got, err := ParseLine(text)
		if err != nil || got.Fault == nil || got.Epic != "wc-3" || !strings.Contains(got.Fault.Cause, cause) || ParseText(got.form()) != nil {
			t.Errorf("%q gave %s, %v", text, asJSON(got), err)
		}
	}
	if got := ParseText("Epic wc-3 after review"); got != nil {
		t.Errorf("prose gave %s", asJSON(got))
	}
}

func TestDependsOnListsPullRequests(t *testing.T) {
	const home = "https://git.example.com/acme/word_count"
	for body, want := range map[string][]int{
		"Depends-On: #4": {4},
		"\ufeffText\r\n\r\n- **depends-on:** #5, #4 (the parser).\r\nDepends-On #4": {4, 5},
		"Depends-On: " + home + "/pulls/7/files and acme/WORD_count#8":              {7, 8},
		"Depends-On: [the parser](" + home + "/pull/7)":                             {7},
		"Depends on: #4":                                               {4},
		"## Depends-On\n\n- #4\n- #5\n\nSee\n#6":                       {4, 5},
		"Depends-On: #4\n#6":                                           {4},
		"Depends-On: " + numbered("#%d", MaxAfter) + ", #1":            {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20},
		"Depends on #4\nDepends on: the weather\nIt Depends-On: #4":    nil,
		"Depends-On: none\nDepends-On: <#n or url>\nDepends-On:\nText": nil,
		"> Depends-On: #4\n\n<!-- Depends-On: #4 -->":                  nil,
		"'''\nlog\nDepends-On: #4\n'''":                                nil,
		"It depends. " + strings.Repeat("x", MaxText):                  nil,
	} {
		if got, fault := DependsOn(fill(body), pull); fault != nil || !slices.Equal(got, want) {
			t.Errorf("%.80q gave %v, %v", body, got, fault)
		}
	}
	for body, cause := range map[string]string{
		"Depends-On: wc-1": `"wc-1", which is neither`,
		"Depends-On: #0":   "neither",
		"Depends-On: #4\nDepends-On: https://git.example.com/acme/other/pulls/4": "another repository",
		"Depends-On: acme/other#4":                             "another repository",
		"Depends-On: " + numbered("#%d", MaxAfter+1):           "more than 20",
		"Depends-On: #4\n" + strings.Repeat("x", MaxText):      "too long",
		"Depends-On: #4\n" + strings.Repeat(">", MaxNesting+1): "nested too deeply",
	} {
		if got, fault := DependsOn(body, pull); got != nil || fault == nil || !strings.Contains(fault.Cause, cause) {
			t.Errorf("%.80q gave %v, %v", body, got, fault)
		}
	}
}
