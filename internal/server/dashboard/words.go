package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/report"
	"landbot/internal/server/status"
)

// functions is what the templates may call. None returns markup, so all that they pass is escaped.
// root leads from the page to the top of the dashboard.
func functions(root string) template.FuncMap {
	repoPath := func(repo string) string { return root + (&url.URL{Path: "repos/" + repo}).EscapedPath() }
	return template.FuncMap{
		"root":     func() string { return root },
		"repoPath": repoPath,
		"epicPath": func(repo string, id protocol.EpicID) string {
			return repoPath(repo) + "/epics/" + url.PathEscape(id.Key())
		},
		"logPath": func(link string) string {
			if path := runLog(link); path != "" {
				return root + path
			}
			return ""
		},
		"ago":          func(now, then time.Time) string { return report.Span(now.Sub(then)) },
		"iso":          func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clock":        func(t time.Time) string { return t.UTC().Format("2 Jan 15:04:05 MST") },
		"counted":      report.Count,
		"web":          web,
		"phrases":      checks.Phrases,
		"exact":        quote.Exact,
		"need":         func(kind status.NeedKind) string { return needLabels[kind] },
		"reason":       func(kind string) string { return cmp.Or(needLabels[status.NeedKind(kind)], kind) },
		"happened":     happened,
		"standing":     standing,
		"ranked":       status.Ranked,
		"tested":       report.Tested,
		"suspected":    report.Suspected,
		"checkState":   report.CheckState,
		"proofClauses": report.ProofClauses,
		"changedTests": report.ChangedTests,
	}
}

var needLabels = map[status.NeedKind]string{
	status.NeedFailing: "passes fail", status.NeedUnrecorded: "unrecorded commit", status.NeedMainRed: "branch is red",
	status.NeedPaused: "landings paused", status.NeedFence: "fence", status.NeedStopped: "stopped",
	status.NeedBlocked: "blocked", status.NeedReview: "review", status.NeedNameTaken: "name taken", status.NeedGate: "gate is silent",
	status.NeedAdmin: "needs an admin",
	status.NeedTests: "tests", status.NeedDecision: "decision", status.NeedSlow: "slow",
}

var eventLabels = map[life.EventKind]string{
	life.EventReady: "READY heard", life.EventQueued: "Passed its checks and queued", life.EventWaiting: "Waiting",
	life.EventRefused: "Returned to its worker", life.EventWithdrawn: "READY withdrawn", life.EventLanded: "Landed",
	life.EventReverted: "Reverted", life.EventPassed: "Passed its checks", life.EventBriefed: "Briefed",
	life.EventGranted: "Scope granted", life.EventApproved: "Approved", life.EventBlocked: "Blocked",
	life.EventPaused: "Paused", life.EventCancelled: "Cancelled", life.EventStopped: "Stopped",
	life.EventDropped: "No longer on the branch", life.EventAnswered: "Answered",
}

// happened is an event's headline in a timeline.
func happened(event life.Event) string {
	label := cmp.Or(eventLabels[event.Kind], string(event.Kind))
	switch event.Kind {
	case life.EventLanded:
		if event.Seconds > 0 {
			label += ", " + report.Span(time.Duration(event.Seconds*float64(time.Second))) + " after READY"
		}
	case life.EventReady, life.EventBriefed, life.EventGranted, life.EventApproved, life.EventBlocked, life.EventAnswered, life.EventPaused, life.EventCancelled:
		if event.By != "" {
			label += " · " + event.By
		}
	}
	return label
}

// standing says in a few words what an epic's state comes down to.
func standing(epic status.Epic) string {
	var ids []string
	for _, check := range epic.Checks {
		ids = append(ids, string(check))
	}
	switch {
	case epic.Suspect:
		return "failed the gate; making sure"
	case len(epic.After) > 0 && epic.State == status.Waiting:
		return "after " + protocol.JoinIDs(epic.After)
	case epic.Position > 0 && epic.State != status.Waiting:
		return fmt.Sprintf("no. %d in the queue", epic.Position)
	case epic.State == status.Queued:
		return "being checked"
	case epic.State == status.Blocked:
		return epic.Reason
	case epic.State == status.Landed:
		return report.ChangedTests(epic.Proof)
	case epic.State == status.Dropped:
		return "no longer on the branch"
	case epic.Stopped && epic.State.Active():
		return "stopped after " + report.Count(epic.Returns, "return")
	case len(ids) == 0 && len(epic.Collides) > 0:
		return fmt.Sprintf("collides with #%d", epic.Collides[0])
	case len(ids) == 0:
	case epic.State == status.Waiting:
		return "for " + strings.Join(ids, ", ")
	case epic.State == status.Returned, epic.State == status.Reverted:
		return "by " + strings.Join(ids, ", ")
	}
	return ""
}

// kinds names the kinds of some needs, once each.
func kinds(needs []status.Need) string {
	var labels []string
	for _, need := range needs {
		labels = append(labels, needLabels[need.Kind])
	}
	return strings.Join(slices.Compact(labels), ", ")
}

// tally lists how many epics are in each of some states, leaving out the empty ones.
func tally(counts map[status.State]int, states ...status.State) string {
	var parts []string
	for _, state := range states {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return strings.Join(parts, ", ")
}

// web is a link if it leads to the web, and otherwise empty. A check's link is its reporter's text.
func web(link string) string {
	if parsed, err := url.Parse(link); err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https") {
		return link
	}
	return ""
}

var logPath = regexp.MustCompile(`/logs/[A-Z2-7]{26}$`)

// runLog is where this port serves the log that a finding links to, if it links to one of landbot's.
// The link's own host is for workers, and a browser that reaches the dashboard may not reach it.
func runLog(link string) string { return strings.TrimPrefix(logPath.FindString(web(link)), "/") }
