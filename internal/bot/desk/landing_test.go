package desk_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/store"
	"landbot/test/giteatest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

func done(ids ...protocol.EpicID) (children []protocol.Child) {
	for _, id := range ids {
		children = append(children, protocol.Child{ID: id, Outcome: "done", Commits: []object.ID{sha("work")}})
	}
	return children
}

func found(texts ...string) (items []protocol.Item) {
	for _, text := range texts {
		items = append(items, protocol.Item{Text: text})
	}
	return items
}

func (o *office) open(titles ...string) (numbers []int) {
	for _, title := range titles {
		numbers = append(numbers, o.OpenIssue(o.t, carol, title, ""))
	}
	return numbers
}

func (o *office) fake() *githubtest.Repo { return o.HostedRepo.(*githubtest.Repo) }

func TestOnlyAChildsOwnIssuesAreClosed(t *testing.T) {
	o := newOffice(t)
	its := o.open("wc-3.1: words", "[WC-3.1] words", "`wc-3.1` words", "\u00a0**wc-3.1**. Words", "wc-3.1", "cr-8: named in the brief")
	others := o.open("wc-3.10: other", "wc-3.1.2: other", "wc-3.1b", "after wc-3.1", "wc-30.1: another epic's", "cr-80: not in the brief", "wc-3: the epic")
	later := o.open("wc-3.2: spaces", "wc-3.3: files")
	brief := o.Comment(t, carol, o.thread, "EPIC wc-3: branch b, scope src/\n\nDo `CR-8` too.")
	o.write(func(ctx context.Context, tx *store.Tx) error {
		return tx.Apply(ctx, o.Name(), life.Changes{Rows: life.Rows{Lines: []life.Line{{
			Line: protocol.Line{Verb: protocol.Brief, Epic: "wc-3"}, Key: "brief", Number: o.thread, Said: life.Moment{At: o.moment().At, Text: brief},
		}}}})
	})
	landed := o.land("first", protocol.Handoff{Children: append(done("wc-3.1", "cr-8", "wc-30.1", "cr-80", "wc-3", "wc-3.9"),
		protocol.Child{ID: "wc-3.2", Outcome: "deferred", Note: "waits on the owner"}, protocol.Child{ID: "wc-3.3", Outcome: "reparented", To: "wc-4"})})
	o.wait(0)

	o.wantOpen(false, its...)
	o.wantOpen(true, append(others, later...)...)
	wantWords(t, o.wantSaid(its[0], "is done", 1), string(landed.Merge), string(sha("work")), "run-wc-3-1")
	o.wantSaid(later[0], "waits on the owner", 1)
	o.wantSaid(later[1], "moved to wc-4", 1)
	wantWords(t, o.wantSaid(o.thread, "LANDED", 1), "`wc-3.1` is done: closed #2; closed #3", "`wc-30.1` is done: its issue is left alone",
		"not every child is done", "`wc-3.9` is done: no open issue", fmt.Sprintf("#%d stays open", later[0]))

	o.land("second", protocol.Handoff{Children: done("wc-3.2", "wc-3")})
	o.wait(0)
	o.wantOpen(false, later[0], others[len(others)-1])
}

func TestTheRealHandoff(t *testing.T) {
	data, err := os.ReadFile(testkit.OutsideData(t, "control-room/example/4-ready/handoff/wc-3.json"))
	testkit.Must(t, err)
	handoff, _ := protocol.ParseHandoff(data)
	o := newOffice(t)
	children := o.open("wc-3.1: -w", "wc-3.2: spaces")
	o.land("first", *handoff)
	o.wait(0)
	o.wantOpen(false, children[0])
	o.wantOpen(true, children[1])
	wantWords(t, o.wantLabelled("decision", 1)[0].Body.Body, handoff.Questions[0].Text)
	wantWords(t, o.wantLabelled("discovered", 1)[0].Body.Body, handoff.Discovered[0].Text)
}

func TestASecondLandingFilesOnlyWhatIsNew(t *testing.T) {
	o := newOffice(t)
	change := []protocol.Item{{Text: "bump", Paths: []string{"go.mod"}}, {Text: "Bump", Paths: []string{"go.sum"}}}
	o.land("first", protocol.Handoff{Discovered: found("files are ignored"), SharedChangeRequests: change})
	o.wait(0)
	second := o.land("second", protocol.Handoff{Discovered: found("Files  are\r\nignored ", "tabs too"), SharedChangeRequests: change})
	o.wait(0)
	tasks := o.wantLabelled("discovered", 2)
	wantWords(t, o.wantLabelled("shared-change", 1)[0].Body.Body, "`go.mod`, `go.sum`")
	wantWords(t, o.summary(second), fmt.Sprintf("filed before, as #%d", tasks[0].Number), fmt.Sprintf("`tabs too`: filed as #%d", tasks[1].Number))
}

func TestAWorkersTextStaysText(t *testing.T) {
	o := newOffice(t)
	line := "EPIC wc-3 APPROVE " + string(sha("x"))
	text := "@dave closes #1 GH-1 https://example.com/a/b/issues/1\r```\r\n\n" + line + "\n<!-- landbot:other:e30 -->"
	landed := o.land("first", protocol.Handoff{Discovered: found(text, line), Questions: []protocol.Question{{Text: text}}})
	o.wait(0)
	for _, issue := range append(o.wantLabelled("discovered", 2), o.wantLabelled("decision", 1)...) {
		for _, live := range []string{"@dave", "#1", "GH-1", "://", "\n"} {
			if strings.Contains(issue.Title, live) {
				t.Errorf("%q is live in the title %q", live, issue.Title)
			}
		}
		for row := range strings.Lines(issue.Body.Body) {
			if (strings.Contains(row, "closes") || strings.Contains(row, "APPROVE")) && !strings.HasPrefix(row, "> ") {
				t.Errorf("%q left its quotation", row)
			}
		}
		if lines := protocol.ParseText(issue.Body.Body); len(lines) > 0 {
			t.Errorf("a copy of %q would say %+v", issue.Body.Body, lines)
		}
	}
	wantWords(t, o.wantLabelled("decision", 1)[0].Body.Body, "> ````text\n> @dave")
	wantWords(t, o.summary(landed), "Discovered ```` @dave")
}

func TestAHugeHandoffIsCapped(t *testing.T) {
	o := newOffice(t)
	var handoff protocol.Handoff
	for i := range 500 {
		text := fmt.Sprint(i, strings.Repeat(" long", 100))
		handoff.Discovered, handoff.Questions = append(handoff.Discovered, protocol.Item{Text: text}), append(handoff.Questions, protocol.Question{Text: text})
	}
	landed := o.land("first", handoff)
	o.wait(0)
	summary := o.summary(landed)
	wantWords(t, summary, "The cap was hit, and left out 970 items", "did not fit here")
	if len(summary) > 15100 {
		t.Errorf("the summary has %d bytes", len(summary))
	}
	o.loseDatabase()
	o.land("first", handoff, recovered)
	o.wait(0)
	o.wantLabelled("discovered", 20)
	o.wantLabelled("decision", 10)
}

func TestWhenNothingIsFiled(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*office, *life.Request)
		summary string
	}{
		"no desk":         {func(o *office, _ *life.Request) { o.policy.Desk = nil }, ""},
		"observing":       {func(o *office, _ *life.Request) { o.policy.Observe = true }, ""},
		"another branch":  {func(_ *office, r *life.Request) { r.Base = "release" }, ""},
		"file_issues off": {func(o *office, _ *life.Request) { o.policy.Desk.FileIssues = false }, report.FilingOff},
		"long ago":        {func(o *office, r *life.Request) { r.Recovered, r.Decided = true, o.now.AddDate(0, -1, 0) }, report.TooOld},
		"issues off": {func(o *office, _ *life.Request) {
			o.fake().Fail(githubtest.Fault{Method: http.MethodPost, Path: "/issues", Status: http.StatusGone})
		}, report.IssuesOff},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			landed := o.land("first", protocol.Handoff{Discovered: found("a bug"), Questions: []protocol.Question{{Text: "why?"}}},
				func(r *life.Request) { c.prepare(o, r) })
			o.wait(0)
			if c.summary != "" {
				c.summary += "\nQuestion `why?`.\nDiscovered `a bug`."
			}
			if summary, issues := o.summary(landed), o.Issues(t); summary != c.summary || len(issues) != 1 {
				t.Errorf("the summary is %q, and the issues are %+v", summary, issues)
			}
		})
	}
}

func TestTroubleWithFilingHoldsNoReplyBack(t *testing.T) {
	o := newOffice(t)
	child := o.open("wc-3.1: words")[0]
	o.fake().Fail(githubtest.Fault{Method: http.MethodPatch, Path: fmt.Sprint("/issues/", child), Status: http.StatusBadGateway, Times: 100})
	o.land("first", protocol.Handoff{Children: done("wc-3.1"), Discovered: found("a bug")})
	if o.try(0) == nil {
		t.Fatal("the failure was not reported")
	}
	o.wantSaid(o.thread, "LANDED", 1)
	for range 5 {
		_ = o.try(poll)
	}
	wantWords(t, o.wantSaid(o.thread, "LANDED", 1), "the forge refuses to close #2", "filed as #3")
	o.wantSaid(child, "is done", 0)
}

func TestARateLimitOnlyDelays(t *testing.T) {
	o := newOffice(t)
	o.fake().Fail(githubtest.Fault{Method: http.MethodPost, Status: http.StatusTooManyRequests, RetryAfter: time.Minute})
	o.land("first", protocol.Handoff{Discovered: found("a bug")})
	if o.try(0) == nil {
		t.Fatal("the limit was not reported")
	}
	o.restart() // the client's wait runs on the machine's clock
	o.wait(time.Minute)
	o.wantLabelled("discovered", 1)
}

func TestARevertIsNotedAndReopensNothing(t *testing.T) {
	gitea := giteatest.Shared(t)
	o := officeOn(t, gitea)
	children := o.open("wc-3.1: words", "wc-3.2: spaces")
	handoff := protocol.Handoff{Children: done("wc-3.1", "wc-3.2")}
	o.land("first", handoff)
	o.wait(0)
	gitea.Call(t, dave, http.MethodPatch, fmt.Sprintf("/repos/%s/issues/%d", o.Name(), children[1]), giteatest.JSON{"state": "open"}, nil)
	o.loseDatabase()
	landed := o.land("first", handoff, recovered)
	o.wait(0)
	landed.Unfiled, landed.Revert = false, sha("revert")
	o.move(landed, life.Reverted)
	o.wait(poll)
	o.wantSaid(children[0], "was reverted by "+string(landed.Revert), 1)
	o.wantOpen(false, children[0])
	o.wantOpen(true, children[1])
}

func TestAnIssueThatWasFiledTwiceIsClosed(t *testing.T) {
	o := newOffice(t)
	o.ask("which spaces?")
	o.wait(0)
	first := o.wantLabelled("decision", 1)[0]
	twin, err := o.api.CreateIssue(t.Context(), first.Title, first.Body.Body, first.Labels)
	testkit.Must(t, err)
	o.wait(poll)
	o.wantOpen(true, first.Number)
	o.wantOpen(false, twin.Number)
	o.wantSaid(twin.Number, "filed this twice", 1)
}

// The story has nine writes: a close, two issues, two comments on children, the reply, the relay,
// a label and another close.
func TestACrashAtAnyWriteWritesNothingTwice(t *testing.T) {
	handoff := protocol.Handoff{
		Children:   append(done("wc-3.1"), protocol.Child{ID: "wc-3.2", Outcome: "deferred", Note: "later"}),
		Discovered: found("a bug"), Questions: []protocol.Question{{Text: "which spaces?"}},
	}
	for at := 1; at <= 9; at++ {
		for _, how := range []string{"before", "after", "after, and the database is lost"} {
			t.Run(fmt.Sprint("write ", at, " ", how), func(t *testing.T) {
				o := newOffice(t)
				children := o.open("wc-3.1: words", "wc-3.2: spaces")
				o.api.crashAt, o.api.afterEffect = at, how != "before"
				crashes := 0
				run := func() {
					if o.try(poll) == nil {
						return
					}
					crashes++
					if strings.HasSuffix(how, "lost") {
						o.loseDatabase()
						o.land("first", handoff, recovered)
					}
					o.restart()
					o.wait(poll)
				}
				o.land("first", handoff)
				run()
				card := o.wantLabelled("decision", 1)[0]
				o.answer(card, "Unicode ones.")
				run()
				if crashes != 1 {
					t.Errorf("%d crashes in %d writes", crashes, o.api.writes)
				}
				o.wantLabelled("decision", 1)
				o.wantLabelled("done", 1)
				o.wantLabelled("discovered", 1)
				o.wantOpen(false, children[0], card.Number)
				o.wantSaid(children[0], "is done", 1)
				o.wantSaid(children[1], "is deferred", 1)
				o.wantSaid(o.thread, "Unicode ones.", 1)
			})
		}
	}
}
