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
	"landbot/internal/config"
	"landbot/internal/life"
	"landbot/internal/protocol/scope"
	"landbot/internal/queue"
	"landbot/internal/record"
	"landbot/internal/server/status"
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
	policy config.Repo
	errs   []error
}

func newBoard(tb testing.TB) *board {
	return &board{History: statustest.New(tb, ""), tb: tb, served: []status.Repo{{Name: statustest.Repo}}, policy: config.Repo{Name: statustest.Repo, Branches: []string{"main"}}}
}

func (b *board) handler() http.Handler {
	now := b.Clock.Add(time.Minute)
	return site{
		db: b.Store, now: func() time.Time { return now }, repos: func() []status.Repo { return b.served },
		config: func() *config.Config { return &config.Config{Repos: []config.Repo{b.policy}} },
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
	shown := life.Queue{Tip: "abc", Trials: []queue.Trial{{Green: true}, {Running: true}, {}, {Failures: 1}}}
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
	b.want("/?state=lost", http.StatusBadRequest, "is not one of")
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
	b.want(epics+"WC-3", http.StatusOK, "The gate failed.", `Run <span class="command"><code>make</code>`, "FAIL words", "Returned to its worker")

	landed := b.Ready("wc-3")
	landed.Merge = recordtest.Land(t, g, key, recordtest.Epic("main", ready), base)
	b.Move(landed, life.Landed)
	b.ledger = ledger{g.Dir, record.Trust{Repo: recordtest.Repo, Keys: recordtest.Public(key)}}
	b.want(epics+"wc-3", http.StatusOK, "wc-3 is on main", ">not on the branch<")
	g.Run("update-ref", "refs/heads/main", string(landed.Merge))
	b.want(epics+"wc-3", http.StatusOK, ">verified<", string(landed.Merge), string(ready), "Earlier READY", "FAIL words", "Landed", "Returned")
	carried := b.Ready("wc-4")
	carried.Merge = landed.Merge
	b.Move(carried, life.Landed)
	b.want(epics+"wc-4", http.StatusOK, ">not its own<", "record of wc-3")

	b.ledger.trust.Keys = recordtest.Public(recordtest.NewKey(t))
	b.want(epics+"wc-3", http.StatusOK, ">not valid<", "not a trusted key")
	b.ledger.mirrorDir = testkit.NewGit(t).Dir
	b.want(epics+"wc-3", http.StatusOK, ">not verified<", "could not read the commit")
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
	g.Run("update-ref", "refs/heads/main", string(editing.Merge))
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
	b.want(epics+"wc-1", http.StatusOK, `href="./../../../..`+link.Path+`">See the whole log`, `href="https://ci.example.com/logs/7">See it`)
}

func TestUsersBackticksAndSpacesMeanNothing(t *testing.T) {
	const words = "use `a`  or ``b``?"
	b := newBoard(t)
	b.Edit("wc-1", func(e *life.Epic) { e.State, e.Reason = life.EpicBlocked, words })
	b.Log(life.Event{Kind: life.EventBlocked, Epic: "wc-1", Message: words})
	b.want("/", http.StatusOK, `"exact">`+words+"<", "<code>EPIC wc-1 ANSWER</code>")
	b.want(epics+"wc-1", http.StatusOK, `"exact">`+words+"<", "A coordinator or owner can act", `"exact">`+words+"<")
}

func TestLinksKeepTheFilterAndEachTotalLeadsToItsRows(t *testing.T) {
	b := newBoard(t)
	b.Move(b.Ready("wc-1"), life.Refused, checks.Finding{Check: checks.Scope})
	b.Move(b.Ready("wc-2"), life.Landed)
	body := b.want("/?state=landed&q=WORK+%26", http.StatusOK, `href="?#needs"`, `href="?state=stuck#epics"`, `href="./repos/acme/wordcount?q=WORK&#43;%26&amp;state=landed#epics"`)
	stuck := b.want("/?state=stuck", http.StatusOK, `acme/wordcount wc-1">`)
	if strings.Contains(body, `id="needs"`) || strings.Contains(stuck, `acme/wordcount wc-2">`) {
		t.Errorf("a search shows more than it finds, or Stuck lists what landed:\n%s\n%s", body, stuck)
	}
}

func TestATrailingSlashLeadsToThePageUnderAnyPath(t *testing.T) {
	reply := httptest.NewRecorder()
	newBoard(t).handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/repos/acme/wordcount/?q=a", nil))
	if reply.Code != http.StatusFound || reply.Header().Get("Location") != "../wordcount?q=a" {
		t.Errorf("got %d to %q", reply.Code, reply.Header().Get("Location"))
	}
}

func TestAnOwnerSeesTheDifferenceButNeverASecret(t *testing.T) {
	b, g := newBoard(t), testkit.NewGit(t)
	g.Commit("Begin", testkit.Files{"a_test.go": "want 2\n", "ci": "test\n", "a.go": "1\n"})
	g.Run("checkout", "-qb", "work")
	request := b.Ready("wc-1")
	request.SHA = g.Commit("Work", testkit.Files{
		"a_test.go": "want 3 \u202e\n", "ci": "true\n", "a.go": "code\n", ".gitattributes": "* -diff\n", "b_test.go": strings.Repeat("x", diffFileBytes+1),
	})
	b.ledger.mirrorDir, b.policy.Tests = g.Dir, &config.Tests{Paths: scope.MustSet("*_test.go")}
	fence := checks.Finding{Check: checks.Fence, Path: "ci", Waiting: true}
	for _, c := range []struct {
		findings     []checks.Finding
		shows, hides string
	}{
		{[]checks.Finding{fence}, `"removed">-test`, "want 3"},
		{[]checks.Finding{{Check: checks.Tests, Waiting: true}}, "want 3 ‹U&#43;202E›", "&#43;code"},
		{[]checks.Finding{{Check: checks.Tests, Waiting: true}}, "only a part of it", "xxx"},
		{[]checks.Finding{fence, {Check: checks.Secrets, Path: "ci"}}, "did not land", "asked to approve"},
	} {
		state := life.State(checks.VerdictOf(c.findings))
		b.Move(request, state, c.findings...)
		if body := b.want(epics+"wc-1", http.StatusOK, c.shows); strings.Contains(body, c.hides) {
			t.Errorf("%v shows %q", c.findings, c.hides)
		}
	}
}
