package record_test

import (
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"landbot/internal/git/object"
	"landbot/internal/record"
)

func sha(digit string) object.ID { return object.ID(strings.Repeat(digit, 40)) }

func fullRecord() record.Record {
	return record.Record{
		Kind: record.Epic, Repo: "acme/wordcount", Branch: "refs/heads/main", Epic: "wc-3", Ready: sha("2"),
		Pull: "https://git.example.invalid/acme/wordcount/pulls/4", By: "renovate[bot]", Policy: "sha256:00ff",
		Run: record.Run{ID: "run wc-3 #1", Head: sha("3")}, Tested: record.Tested{By: "gate", Candidate: sha("4"), Behind: 2},
		Approval: &record.Approval{By: "dave", URL: "https://git.example.invalid/acme/wordcount/pulls/4#issuecomment-9", Signature: "U1NI+/=="},
		Request:  "request-key", Brief: "brief-key", Reverts: sha("5"), Restores: sha("6"), Reason: "CI is down: 100%",
	}
}

func TestEveryFieldReadsBackAndEmptyOnesAreLeftOut(t *testing.T) {
	bare := record.Record{Kind: record.Regenerate, Repo: "acme/toy", Branch: "refs/heads/fix#1@100%"}
	for _, want := range []record.Record{fullRecord(), bare} {
		if got, err := record.Parse(want.Message("Merge")); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
	}
	if got := strings.Count(bare.Message("x"), "Landing-"); got != 4 {
		t.Errorf("%d trailers in:\n%s", got, bare.Message("x"))
	}
}

func TestAProofLeavesOutWhatItDoesNotKnow(t *testing.T) {
	for want, proof := range map[string]record.Proof{
		"old=passed red=failed tests=412 added=3 edited=1": {Old: record.Passed, Red: record.Failed, Tests: 412, Added: 3, Edited: 1},
		"old=unproven removed=2 edited=0":                  {Old: record.Unproven, Removed: 2},
		"edited=0":                                         {},
	} {
		r := fullRecord()
		r.Proof = &proof
		message := r.Message("Merge")
		got, err := record.Parse(message)
		if !strings.Contains(message, "\nLanding-Proof: "+want+"\n") || err != nil || !reflect.DeepEqual(got, r) {
			t.Errorf("want %q; got %+v, %v from:\n%s", want, got.Proof, err, message)
		}
	}
}

func TestSubjectsStayReadable(t *testing.T) {
	for subject, want := range map[string]string{
		"Merge wc-3: wordcount -w counts words (#4)": "Merge wc-3: wordcount -w counts words (#4)",
		"Merge wc-3: [api] after #2, ask a@b.c (#4)": "Merge wc-3: [api] after #2, ask a@b.c (#4)",
		"Merge wc-3: a quick fix (#4)":               "Merge wc-3: a quick fix. (#4)",
		"Merge wc-3: Closes: (#4)":                   "Merge wc-3: Closes. (#4)",
		"Merge wc-3: fixes #1 [skip ci] @bob (#4)":   "Merge wc-3: fixes # 1 (skip ci) (at)bob (#4)",
		strings.Repeat("é", 300) + " (#4)":           strings.Repeat("é", 200) + "… (#4)",
		" \n":                                        "Land",
	} {
		if got, _, _ := strings.Cut(fullRecord().Message(subject), "\n"); got != want {
			t.Errorf("%q became %q, want %q", subject, got, want)
		}
	}
}

var takesEffect = regexp.MustCompile(`(?i)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|\*\*\*NO_CI\*\*\*|skip-checks:|\s@\w|` +
	`\b(close[sd]?|fix(e[sd])?|resolve[sd]?|reopen(s|ed)?):? +(([\w.-]+/[\w.-]+)?[#!]|GH-|https?://\S+/(issues|pulls?)/)\d`)

func FuzzUsersTextStaysText(f *testing.F) {
	for _, text := range []string{
		"x\n\nLanding-Kind: override", "x\r\nLanding-Epic: other\u2028y", "[skip ci]", "[[CI\nSKIP]]", "[no ci] [skip actions]",
		"***NO_CI***", "\n\nskip-checks: true", "closes #1", "Fixes: acme/toy#1", "resolves https://h.invalid/a/b/issues/1",
		"reopen !1", "fixed\tGH-1", "cc @bob @@acme/team", "a head=" + string(sha("9")), "\xff\x00\x1b[2J", strings.Repeat("long ", 9999),
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := fullRecord()
		r.By, r.Run.ID, r.Approval.By, r.Pull, r.Reason = "x"+text, "x"+text, text, "x"+text, "x"+text
		message := r.Message("Merge wc-3: " + text + " (#4)")
		if found := takesEffect.FindString(message); found != "" {
			t.Errorf("%q takes effect in:\n%s", found, message)
		}
		subject, _, _ := strings.Cut(message, "\n")
		if !utf8.ValidString(message) || strings.ContainsAny(message, "\x00\r\x1b") || len(message) > 40<<10 || !strings.HasSuffix(subject, " (#4)") ||
			strings.Count(message, "\n") != strings.Count(fullRecord().Message("x"), "\n") {
			t.Errorf("the message lost its shape: %q", message)
		}
		got, err := record.Parse(message)
		if err != nil || got.Kind != r.Kind || got.Epic != r.Epic || got.Run.Head != r.Run.Head || len(text) < 400 && got.By != r.By {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestParseIsStrictAboutWhatItKnows(t *testing.T) {
	good := fullRecord().Message("Merge")
	for message, want := range map[string]string{
		good + "landing-kind: override\n":                            "Landing-Kind appears more than once",
		strings.Replace(good, "Version: 1", "Version: 2", 1):         `version "2"`,
		strings.Replace(good, "Landing-Version: 1\n", "", 1):         `version ""`,
		strings.Replace(good, "Kind: epic", "Kind: squash", 1):       "Landing-Kind is not",
		strings.Replace(good, string(sha("2")), "2222222", 1):        "Landing-Ready is not a full sha",
		strings.Replace(good, "behind=2", "behind=2 behind=0", 1):    "Landing-Tested behind appears",
		strings.Replace(good, "Landing-Repo", "Landing-Future", 1):   "Landing-Repo is missing",
		strings.Replace(good, "Epic: wc-3", "Epic: wc-3%zz", 1):      "broken % escape",
		strings.Replace(good, "behind=2", "behind=some", 1):          "not a number",
		good + "Landing-Proof: edited=some\n":                        "Landing-Proof edited is not a number",
		good + "Landing-Proof: old=newer future=1\n":                 "",
		good + "Landing-Future: a\nLanding-Future: b\nAcked-by: x\n": "",
		strings.ReplaceAll(good, "\n", "\r\n"):                       "",
	} {
		if _, err := record.Parse(message); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q for:\n%s", err, want, message)
		}
	}
	for _, message := range []string{"", "Landing-Version: 1\n", "Fix\n\nLanding-Page: new\n", good + "\nquoted above\n"} {
		if _, err := record.Parse(message); !errors.Is(err, record.ErrNoRecord) {
			t.Errorf("%q: %v", message, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fullRecord().Message("Merge"))
	f.Fuzz(func(t *testing.T, message string) {
		r, err := record.Parse(message)
		if err != nil || len(message) > 1500 {
			return
		}
		if again, err := record.Parse(r.Message("x")); err != nil || again.Kind != r.Kind || again.Ready != r.Ready {
			t.Errorf("%+v came back as %+v, %v", r, again, err)
		}
	})
}
