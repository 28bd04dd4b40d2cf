package dashboard

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/queue"
	"landbot/internal/record"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/recordtest"
	"landbot/test/statustest"
	"landbot/test/testkit"
)

const epics = "/repos/" + statustest.Repo + "/epics/"

// board is the pages over a history.
type board struct {
	*statustest.History
	tb     testing.TB
	served []status.Repo
	ledger ledger
	errs   []error
}

func newBoard(tb testing.TB) *board {
	return &board{History: statustest.New(tb, ""), tb: tb, served: []status.Repo{{Name: statustest.Repo}}}
}

func (b *board) handler() http.Handler {
	now := b.Clock.Add(time.Minute)
	return site{
		db: b.Store, now: func() time.Time { return now }, repos: func() []status.Repo { return b.served },
		ledger: func(string) ledger { return b.ledger }, failed: func(err error) { b.errs = append(b.errs, err) },
	}.routes()
}

// want fetches a page that must have this status, and these texts in this order.
func (b *board) want(path string, code int, texts ...string) string {
	b.tb.Helper()
	reply := httptest.NewRecorder()
	b.handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	body := reply.Body.String()
	if reply.Code != code {
		b.tb.Fatalf("%s answered %d, want %d: %v\n%s", path, reply.Code, code, b.errs, body)
	}
	rest := body
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			b.tb.Fatalf("%s lacks %q, or has it too early:\n%s", path, text, body)
		}
	}
	return body
}

func TestEmptyPagesSayWhatWillFillThem(t *testing.T) {
	b := newBoard(t)
	b.want("/", http.StatusOK, "Nothing waits on you", "No epics yet", "READY &lt;full sha&gt;", "Nothing has landed")
	b.want("/?state=blocked", http.StatusOK, "No epic to show here")
	b.served = nil
	b.want("/", http.StatusOK, "No repository is served yet", "landbot doctor")
}

func TestTheOverviewPutsNeedsFirstAndDrawsThePrefixesUnderTest(t *testing.T) {
	b := newBoard(t)
	shown := store.Queue{Tip: "abc", Trials: []queue.Trial{{Green: true}, {Running: true}, {}, {Failures: 1}}}
	for _, epic := range []string{"wc-1", "wc-2", "wc-3"} {
		shown.Chain = append(shown.Chain, b.Move(b.Ready(epic), life.Queued).Key)
	}
	b.Show(shown)
	b.Edit("wc-4", func(e *life.Epic) { e.State, e.Reason = life.EpicBlocked, "which format?" })
	b.Move(b.Ready("wc-5"), life.Refused, checks.Finding{Check: checks.Scope})
	b.Move(b.Ready("wc-6"), life.Landed)
	for _, path := range []string{"/", "/repos/Acme/Wordcount"} {
		b.want(path, http.StatusOK, "<title>(1) ", "1 testing, 2 queued", "which format?", "wc-1", "testing 1<", "wc-3", "failed 1–3",
			"no. 1 in the queue", "by scope", "wc-6", "over the last 1 landing", "1 in 14 days", "scope: 1")
	}
}

func TestWrongAddressesGetAPageThatSaysWhy(t *testing.T) {
	b := newBoard(t)
	b.want("/nowhere", http.StatusNotFound, "no page at this address")
	b.want("/repos/acme/other", http.StatusNotFound, "no such repository")
	b.want("/repos/acme/other/epics/wc-1", http.StatusNotFound, "no such repository")
	b.want(epics+"wc-9", http.StatusNotFound, "heard nothing of this epic")
	b.want("/?page=two", http.StatusBadRequest, "page must be a number")
	b.want("/?state=stuck", http.StatusBadRequest, "is not one of")
	testkit.Must(t, b.Close())
	b.want("/", http.StatusServiceUnavailable, "could not read its database")
	if len(b.errs) != 1 {
		t.Errorf("logged %v", b.errs)
	}
}

func TestUsersTextStaysTextAndLinksLeadOnlyToTheWeb(t *testing.T) {
	const markup = `"><img src=x>`
	b := newBoard(t)
	for _, link := range []string{"javascript:void(0)", "mailto:a@example.com", "//example.com/x", "/api/v1/status"} {
		request := b.Ready("wc-1")
		request.Title, request.PullURL, request.Note, request.Author = markup, link, markup, markup
		b.Move(request, life.Waiting, checks.Finding{Check: checks.Fence, Waiting: true, Path: markup, Message: "`" + markup + "`", Fix: markup, Output: markup, URL: link})
		for _, path := range []string{"/", epics + "wc-1"} {
			body := b.want(path, http.StatusOK, "&lt;img src=x&gt;")
			if strings.Contains(body, "<img src=x") || strings.Contains(body, link) || strings.Contains(body, "Zgotmpl") {
				t.Errorf("%s lets markup or %s through:\n%s", path, link, body)
			}
		}
	}
}

func TestAnEpicShowsItsFindingsItsRecordAndItsTimeline(t *testing.T) {
	b, g, key := newBoard(t), testkit.NewGit(t), recordtest.NewKey(t)
	base := g.Commit("Begin", testkit.Files{"a": "1"})
	ready := g.Commit("Work", testkit.Files{"a": "2"})
	b.Move(b.Ready("wc-3"), life.Refused, checks.Finding{Check: checks.Gate, Message: "The gate failed.", Fix: "Run `make`.", Output: "FAIL words"})
	b.want(epics+"WC-3", http.StatusOK, "The gate failed.", "Run <code>make</code>.", "FAIL words", "Returned to its worker")

	landed := b.Ready("wc-3")
	landed.Merge = recordtest.Land(t, g, key, recordtest.Epic("main", ready), base)
	b.Move(landed, life.Landed)
	b.ledger = ledger{g.Dir, record.Trust{Repo: recordtest.Repo, Keys: recordtest.Public(key)}}
	b.want(epics+"wc-3", http.StatusOK, "Earlier READY", "FAIL words", ">verified<", string(landed.Merge), string(ready), "Landed", "Returned")

	b.ledger.trust.Keys = recordtest.Public(recordtest.NewKey(t))
	b.want(epics+"wc-3", http.StatusOK, ">not valid<", "not a trusted key")
	b.ledger.mirrorDir = testkit.NewGit(t).Dir
	b.want(epics+"wc-3", http.StatusOK, ">not verified<", "cannot be verified here")
}

func TestALandingThatChangedTestsStandsOut(t *testing.T) {
	b, g, key := newBoard(t), testkit.NewGit(t), recordtest.NewKey(t)
	honest := b.Ready("wc-1")
	honest.Proof = &record.Proof{Old: record.Passed, Added: 1}
	b.Move(honest, life.Landed)
	if body := b.want("/", http.StatusOK, "wc-1"); strings.Contains(body, "heed") {
		t.Errorf("a landing that edited no test stands out:\n%s", body)
	}

	base := g.Commit("Begin", testkit.Files{"a": "1"})
	entry := recordtest.Epic("main", g.Commit("Work", testkit.Files{"a": "2"}))
	entry.Proof = &record.Proof{Old: record.Passed, Tests: 9, Edited: 2}
	editing := b.Ready("wc-3")
	editing.Merge, editing.Proof = recordtest.Land(t, g, key, entry, base), entry.Proof
	b.Move(editing, life.Landed)
	b.ledger = ledger{g.Dir, record.Trust{Repo: recordtest.Repo, Keys: recordtest.Public(key)}}
	b.want("/", http.StatusOK, "why heed", "2 test files edited or deleted", "Landings that changed tests", "wc-3", "2 test files edited or deleted")
	b.want(epics+"wc-3", http.StatusOK, "2 test files edited or deleted", ">verified<", "tests pass on the new code", "9 tests passed", "2 test files edited or deleted")
}

func TestAWaitOnTestsShowsTheLineToCopyAndTheLog(t *testing.T) {
	b := newBoard(t)
	link, err := url.Parse("https://landbot.example.com/logs/" + rand.Text())
	testkit.Must(t, err)
	request := b.Move(b.Ready("wc-1"), life.Waiting,
		checks.Finding{Check: checks.Tests, Waiting: true, Message: "TestWords fails.", URL: link.String()},
		checks.Finding{Check: checks.CI, Waiting: true, URL: "https://ci.example.com/logs/7"})
	b.want("/", http.StatusOK, "Needs you", ">tests<", "TestWords fails.", "EPIC wc-1 APPROVE "+string(request.SHA))
	b.want(epics+"wc-1", http.StatusOK, `href="`+link.Path+`">See the whole log`, `href="https://ci.example.com/logs/7">See the run`)
}
