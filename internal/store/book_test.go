package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/test/testkit"
)

func requestIn(repo, key string, number int, epic protocol.EpicID) life.Request {
	return life.Request{Repo: repo, Answer: life.Answer{Key: key, Epic: epic, State: life.Queued}, Number: number}
}

func lineOf(key string, epic protocol.EpicID) life.Line {
	return life.Line{Line: protocol.Line{Epic: epic}, Key: key}
}

// someChanges has something of each kind. Its keys sort against the order of storing.
func someChanges(repo string) life.Changes {
	return life.Changes{
		Rows: life.Rows{
			Requests: []life.Request{requestIn(repo, "z", 1, "WC-1"), requestIn(repo, "y", 1, "wc-2"), requestIn(repo, "x", 2, "wc-1")},
			Lines:    []life.Line{lineOf("brief", "WC-1"), lineOf("grant", "wc-3")},
			Epics:    []life.Epic{{ID: "wc-1", State: life.EpicQueued}, {ID: "wc-2", State: life.EpicQueued}, {ID: "wc-3", State: life.EpicWorking}},
		},
		Events: []life.Event{{Repo: repo, Kind: life.EventReady}, {Repo: repo, Kind: life.EventQueued}},
	}
}

func apply(t *testing.T, s *Store, repo string, changes life.Changes) {
	t.Helper()
	write(t, s, func(tx *Tx) error { return tx.Apply(t.Context(), repo, changes) })
}

// spelled names the requests, lines and epics.
func spelled(rows life.Rows) string {
	var requests, lines, epics []string
	for _, request := range rows.Requests {
		requests = append(requests, request.Key)
	}
	for _, line := range rows.Lines {
		lines = append(lines, line.Key)
	}
	for _, epic := range rows.Epics {
		epics = append(epics, string(epic.ID))
	}
	return fmt.Sprint(requests, lines, epics)
}

func TestABookHoldsExactlyItsSubjectsRows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		elsewhere := someChanges(other)
		elsewhere.Lines = append(elsewhere.Lines, lineOf("foreign", "wc-1"))
		apply(t, s, other, elsewhere)
		apply(t, s, toy, someChanges(toy))
		for want, subject := range map[string]life.Subject{
			"[] [] []":                    {Keys: []string{"", "foreign"}, Pulls: []int{9}, Epics: []protocol.EpicID{"wc-9"}},
			"[y] [] [wc-2]":               {Keys: []string{"y"}},
			"[] [grant] []":               {Keys: []string{"grant"}},
			"[z y] [] [wc-1 wc-2]":        {Pulls: []int{1}},
			"[z x] [brief] [wc-1]":        {Epics: []protocol.EpicID{"Wc-1"}},
			"[] [grant] [wc-3]":           {Epics: []protocol.EpicID{"wc-3"}},
			"[z y x] [brief] [wc-1 wc-2]": {Keys: []string{"x", "brief"}, Pulls: []int{1, 1}, Epics: []protocol.EpicID{"wc-1", "WC-1"}},
		} {
			rows := got(s.rowsOf(t.Context(), toy, subject))
			same(t, fmt.Sprintf("rows of %+v", subject), spelled(rows), want)
			same(t, "its book", got(s.Book(t.Context(), toy, noon, subject)), life.Open(toy, noon, rows))
		}
	})
}

func TestApplyWritesEveryChange(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		apply(t, s, toy, someChanges(toy))
		apply(t, s, other, someChanges(other))
		request, line := got(s.OpenRequests(t.Context(), toy))[0], lineOf("brief", "WC-1")
		request.State, line.By = life.Refused, "carol"
		changed := life.Rows{Requests: []life.Request{request}, Lines: []life.Line{line}, Epics: []life.Epic{{Repo: toy, ID: "WC-1", State: life.EpicCancelled}}}
		apply(t, s, toy, life.Changes{Rows: changed, Revoked: []string{"grant"}, Events: []life.Event{{Repo: toy, Kind: life.EventRefused}}})

		subject := life.Subject{Keys: []string{"z", "brief", "grant"}}
		same(t, "rows", got(s.rowsOf(t.Context(), toy, subject)), changed)
		same(t, "another repository's", spelled(got(s.rowsOf(t.Context(), other, subject))), "[z] [brief grant] [wc-1]")
		wantKeys(t, "open", "y", "x")(s.OpenRequests(t.Context(), toy))
		same(t, "active epics", len(got(s.ActiveEpics(t.Context(), toy))), 2)
		wantEvents(t, s, life.EventReady, life.EventQueued, life.EventRefused)
	})
}

func TestForgetKeepsOnlyTheLogAndWaitingWebhooks(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		for _, repo := range []string{toy, other} {
			apply(t, s, repo, someChanges(repo))
			testkit.Must(t, s.Deliver(ctx, repo, forge.Event{Kind: forge.EventPull}))
			got(s.KeepLog(ctx, repo, "failed"))
			write(t, s, func(tx *Tx) error {
				return errors.Join(tx.SaveText(ctx, repo, "comment/1", life.Heard{}), tx.Notify(ctx, repo, Notice{Key: "n"}), Identities.Put(ctx, tx, repo, Identity{ID: 7}))
			})
		}
		write(t, s, func(tx *Tx) error { return tx.Forget(ctx, toy) })
		holding := map[string][]string{}
		for _, table := range got(layout(ctx, LatestSchema())) {
			if !slices.Contains(table.Columns, "repo") {
				continue
			}
			for _, repo := range got(s.repos(ctx, "SELECT DISTINCT repo FROM "+table.Name)) {
				holding[repo] = slices.Sorted(slices.Values(append(holding[repo], table.Name)))
			}
		}
		same(t, "tables with its rows", holding[toy], []string{"deliveries", "events"})
		same(t, "tables with another's", holding[other], slices.Sorted(slices.Values(repoTables)))
	})
}

func TestRequestsNamingACommitHaveItAsShaOrMerge(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		commit := object.ID(strings.Repeat("a", 40))
		for _, repo := range []string{toy, other} {
			changes := someChanges(repo)
			changes.Requests[0].Merge, changes.Requests[1].Title, changes.Requests[2].SHA = commit, "Mend "+string(commit), commit
			apply(t, s, repo, changes)
		}
		wantKeys(t, "naming it", "z", "x")(s.RequestsNaming(t.Context(), toy, commit))
		wantKeys(t, "naming a part of it")(s.RequestsNaming(t.Context(), toy, commit[:7]))
	})
}

func TestAnEventFromThePastKeepsItsDateAndCountsOnItsDay(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		oldest, lapsed := noon.AddDate(0, 0, 1-TallyDays), noon.AddDate(0, 0, -TallyDays)
		lateYesterday := time.Date(2026, 3, 4, 1, 0, 0, 0, time.FixedZone("east", 2*60*60))
		again := requestIn(toy, "again", 1, "wc-1")
		again.Earlier = true
		apply(t, s, toy, life.Changes{Rows: life.Rows{Requests: []life.Request{again}}, Events: []life.Event{
			{Repo: toy, Kind: life.EventLanded},
			{Repo: toy, Kind: life.EventLanded, At: oldest},
			{Repo: toy, Kind: life.EventLanded, At: lapsed},
			{Repo: toy, Kind: life.EventRefused, At: lateYesterday, Checks: []checks.ID{checks.Scope, checks.Lane}},
			{Repo: toy, Kind: life.EventLanded, Request: "again"},
		}})
		var dates []time.Time
		for _, event := range got(s.RepoEvents(t.Context(), toy, 0, 10)) {
			dates = append(dates, event.At)
		}
		same(t, "dates", dates, []time.Time{noon, oldest, lapsed, lateYesterday.UTC(), noon})
		same(t, "tallies", got(Tallies.Load(t.Context(), s.Reader, toy)), map[string]Tally{
			"2026-03-04": {Counts: Counts{Landed: 1}}, "2026-02-19": {Counts: Counts{Landed: 1}},
			"2026-03-03": {Counts: Counts{Refused: map[checks.ID]int{checks.Scope: 1, checks.Lane: 1}}},
		})
	})
}
