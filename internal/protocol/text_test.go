package protocol

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

const (
	sha   = "bc20c175b461ac96643b6212e15d7939dc0f05d7"
	pull  = "https://git.example.com/acme/word_count/pulls/3"
	ready = "EPIC wc-3 READY " + sha + " " + pull
)

var fill = strings.NewReplacer("LINE", ready, "SHA", sha, "URL", pull, "'", "`").Replace

var dressedReady = []string{
	"LINE", "**LINE**", "_LINE_", "***LINE***.", "'LINE'", "**'LINE'**", "- LINE", "1. LINE", "- [x] LINE", "## LINE", "LINE\n---",
	"    LINE", "\tLINE", "'''text\nLINE\n\n'''", "- a\n  - LINE", "\ufeffDone.\r\n\r\nLINE\r\n", "Done.\rLINE", "Done.\nLINE\\\nThanks",
	"LINE.", "LINE/files", "LINE/commits/abc?w=1#top.", "LINE#issuecomment-4", "LINE/", "LINE <!-- note -->", "<!-- a\nb -->\nLINE",
	"EPIC\u00a0wc-3&nbsp;READY\u200b  SHA\tURL", "epic wc-3 ready " + strings.ToUpper(sha) + " URL", "EPIC wc-3 READY SHA <URL>.",
	"EPIC **wc-3** READY 'SHA' [PR #3](URL)", "EPIC [wc-3](https://t.example/1) READY [SHA](URL/commits/SHA) [URL](URL)",
	"> quoted\n\nLINE", "<details>\n<summary>Log</summary>\n\n'''\na\nb\n'''\n</details>\n\nLINE", "<p>Done<br><b>LINE</b></p>",
	"<pre>\nLINE\n</pre>", "Use '<!--' here\nLINE\nand '-->' there", "EPIC wc-3: READY SHA URL", "[LINE](URL)",
	strings.ReplaceAll(ready, "_", `\_`), strings.Replace(ready, "://", "://alice:token@", 1),
}

func TestReadyCountsHoweverItIsDressed(t *testing.T) {
	want := []Line{{Verb: Ready, Epic: "wc-3", SHA: sha, URL: pull}}
	for _, text := range dressedReady {
		if got := ParseText(fill(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %s", text, asJSON(got))
		}
	}
}

func TestSilence(t *testing.T) {
	for _, text := range []string{
		"> LINE", "> said\nLINE", "- > LINE", "> '''\n> LINE\n> '''", "<blockquote>\n\nLINE\n\n</blockquote>", "~~LINE~~", "<del>LINE</del>",
		"<!-- LINE -->", "<!--\n\nLINE\n\n-->", "text <!--\nLINE\n-->", "text <!--\n\n    LINE\n\n-->", "<div><!--\n\nLINE", "<!--\nLINE",
		"'''\n$ say\nLINE\n'''", "    log\n    LINE", "<pre>\nlog\nLINE\n</pre>", "<script>\nLINE\n</script>",
		"EPIC <id> READY <sha> <pr-url>", "EPIC wc-3 READY <full sha> URL", "EPIC wc-3 READY &lt;sha&gt; URL", "'EPIC wc-3 BLOCKED <reason>'",
		"- end with 'EPIC wc-3 READY <sha> <pr-url>' or 'EPIC wc-3 BLOCKED <reason>'", "'EPIC wc-3 BLOCKED <reason>' if stuck", "EPIC wc-3 GRANT <paths>",
		"EPIC wc-3 QUEUED SHA", "EPIC wc-3 WAITING SHA ci", "EPIC wc-3 REFUSED SHA scope", "EPIC wc-3 WITHDRAWN SHA", "EPIC wc-3 LANDED SHA SHA", "EPIC wc-3 REVERTED SHA SHA",
		"Epic wc-3 ready for review", "This epic is ready", "Paused for lunch", "PAUSED for lunch", "Paused wc-3 for now", "EPIC wc-3: count words",
		"Epic wc-3: branch is pushed", "Epic wc-3: scope looks fine", "I think epic wc-3 blocked the queue", "Epic wc-3 cancel button is broken",
	} {
		if got := ParseText(fill(text)); got != nil {
			t.Errorf("%q gave %s", text, asJSON(got))
		}
	}
}

func TestOtherVerbs(t *testing.T) {
	for text, want := range map[string]Line{
		"EPIC wc-3 READY SHA Pending.":                   {Verb: Ready, SHA: sha},
		"EPIC wc-3 BLOCKED need docs/** and __init__.py": {Verb: Blocked, Reason: "need docs/** and __init__.py"},
		"**EPIC wc-3 BLOCKED need docs/****":             {Verb: Blocked, Reason: "need docs/**"},
		"**EPIC wc-3 BLOCKED:** need docs/**":            {Verb: Blocked, Reason: "need docs/**"},
		"'EPIC wc-3 BLOCKED <T> is unknown'":             {Verb: Blocked, Reason: "<T> is unknown"},
		"EPIC wc-3 BLOCKED":                              {Verb: Blocked},
		"paused wc-3 SHA":                                {Verb: Paused, SHA: sha},
		"**EPIC wc-3 CANCEL**.":                          {Verb: Cancel},
		"EPIC wc-3 APPROVE SHA":                          {Verb: Approve, SHA: sha},
		"'EPIC wc-3 APPROVE SHA SIG U1+/a=='":            {Verb: Approve, SHA: sha, Signature: "U1+/a=="},
		"'EPIC wc-3 GRANT docs/**, a/__init__.py'":       {Verb: Grant, Brief: &BriefScope{Grants: Paths{Allow: []string{"docs/**", "a/__init__.py"}}}},
	} {
		want.Epic = "wc-3"
		if got, err := ParseLine(fill(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %s, %v", text, asJSON(got), err)
		}
	}
}

func TestNearMissesNameTheirCause(t *testing.T) {
	for text, cause := range map[string]string{
		"EPIC wc-3 READY bc20c17 URL": "7 digits", "EPIC wc-3 READY HEAD URL": "no sha", "EPIC wc-3 READY SHA": "neither", "EPIC wc-3 READY SHA #3": "neither",
		"All done, so LINE thanks": "sentence", "LINE and thanks": "sentence", "I wrote 'LINE' before": "sentence", `"LINE"`: "sentence",
		"Please EPIC wc-3 CANCEL": "sentence", "EPIC wc-3 CANCEL wrong sha": "sentence", "EPIC wc_3 READY SHA URL": "id",
		"EPIC wc-3 APPROVED SHA": "exact form", "EPIC wc-3 APPROVE SHA SIG": "signature", "EPIC wc-3 GRANT ../x": "..", "EPIC wc-3 GRANT": "no path",
		"LINE\n" + strings.Repeat("x", MaxText): "longer", "LINE\n\n" + strings.Repeat("> ", 5000): "nests", strings.Repeat("LINE\n", MaxLines+1): "more than",
	} {
		got := ParseText(fill(text))
		if len(got) != 1 || got[0].Fault == nil || !strings.Contains(got[0].Fault.Cause, cause) {
			t.Errorf("%.80q gave %.300s, want a fault about %q", text, asJSON(got), cause)
		} else if echo := ParseText(got[0].Fault.Cause + "\n\n" + got[0].Fault.Fix); echo != nil {
			t.Errorf("the answer to %.80q is itself a line: %s", text, asJSON(echo))
		}
	}
}

func TestLinesComeInOrder(t *testing.T) {
	got := ParseText(fill("LINE\nEPIC wc-3 CANCEL\n\n- EPIC wc-4 READY abc1234 pending"))
	if len(got) != 3 || got[0].Verb != Ready || got[1].Verb != Cancel || got[2].Fault.Given != "abc1234" {
		t.Errorf("got %s", asJSON(got))
	}
	for _, text := range []string{"", "hello", ready + "\n" + ready} {
		if _, err := ParseLine(text); err == nil {
			t.Errorf("ParseLine accepted %q", text)
		}
	}
}

func TestNamesPull(t *testing.T) {
	for url, want := range map[string]bool{
		"": true, "http://GIT.example.com/Acme/word_count/pull/3": true, pull + "0": false,
		"https://git.example.com/acme/other/pulls/3": false, "https://example.com/acme/word_count/pulls/3": false,
	} {
		if (Line{URL: url}).NamesPull(pull) != want {
			t.Errorf("%q: want %v", url, want)
		}
	}
}

func asJSON[T any](value T) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func FuzzParseText(f *testing.F) {
	for _, text := range dressedReady {
		f.Add(fill(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range ParseText(text) {
			if _, ok := ParseEpicID(string(line.Epic)); line.Fault == nil && (!ok || line.Verb == Ready && len(line.SHA) < 40) {
				t.Errorf("an incomplete line counts: %s", asJSON(line))
			}
		}
		if len(text) < 1000 {
			for _, line := range ParseText("> " + strings.ReplaceAll(tidy(text), "\n", "\n> ")) {
				if line.Fault == nil {
					t.Errorf("a quoted line counts: %s", asJSON(line))
				}
			}
		}
	})
}

func TestAnAnswerNeedsItsCapitals(t *testing.T) {
	for text, want := range map[string][]Line{
		"EPIC wc-3 ANSWER":                    {{Verb: Answer, Epic: "wc-3"}},
		"**EPIC wc-3 ANSWER** — Use 'a'.\r\n": {{Verb: Answer, Epic: "wc-3", Reason: "Use `a`."}},
		"epic wc-3 answer is still open":      nil,
		"EPIC wc-3 ANSWER <your answer>":      nil,
	} {
		if got := ParseText(fill(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %s", text, asJSON(got))
		}
	}
}
