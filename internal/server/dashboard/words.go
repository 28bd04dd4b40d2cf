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

	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/server/status"
)

// functions is what the templates may call. None returns markup, so all that they pass is escaped.
var functions = template.FuncMap{
	"ago":      func(now, then time.Time) string { return span(now.Sub(then)) },
	"iso":      func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"clock":    func(t time.Time) string { return t.UTC().Format("2 Jan 15:04:05 MST") },
	"counted":  counted,
	"web":      web,
	"prose":    prose,
	"repoPath": repoPath,
	"epicPath": func(repo string, id protocol.EpicID) string {
		return repoPath(repo) + "/epics/" + url.PathEscape(id.Key())
	},
	"need":         func(kind status.NeedKind) string { return needLabels[kind] },
	"happened":     happened,
	"standing":     standing,
	"runLog":       runLog,
	"proofClauses": report.ProofClauses,
	"changedTests": report.ChangedTests,
}

var needLabels = map[status.NeedKind]string{
	status.NeedFailing: "passes fail", status.NeedUnrecorded: "unrecorded commit", status.NeedMainRed: "branch is red",
	status.NeedPaused: "landings paused", status.NeedFence: "approval", status.NeedStopped: "stopped",
	status.NeedBlocked: "blocked", status.NeedReview: "review", status.NeedNameTaken: "name taken", status.NeedGate: "gate is silent",
	status.NeedAdmin: "needs an admin",
	status.NeedTests: "tests",
}

var eventLabels = map[life.EventKind]string{
	life.EventReady: "READY heard", life.EventQueued: "Passed its checks and queued", life.EventWaiting: "Waiting",
	life.EventRefused: "Returned to its worker", life.EventWithdrawn: "READY withdrawn", life.EventLanded: "Landed",
	life.EventReverted: "Reverted", life.EventPassed: "Passed its checks", life.EventBriefed: "Briefed",
	life.EventGranted: "Scope granted", life.EventApproved: "Approved", life.EventBlocked: "Blocked",
	life.EventPaused: "Paused", life.EventCancelled: "Cancelled", life.EventStopped: "Stopped",
	life.EventDropped: "No longer on the branch",
}

// happened is an event's headline in a timeline.
func happened(event life.Event) string {
	label := cmp.Or(eventLabels[event.Kind], string(event.Kind))
	switch event.Kind {
	case life.EventLanded:
		if event.Seconds > 0 {
			label += ", " + span(time.Duration(event.Seconds*float64(time.Second))) + " after READY"
		}
	case life.EventReady, life.EventBriefed, life.EventGranted, life.EventApproved, life.EventBlocked, life.EventPaused, life.EventCancelled:
		if event.By != "" {
			label += " · " + event.By
		}
	}
	return label
}

// standing says in a few words what an epic's state comes down to.
func standing(epic status.Epic) string {
	var checks []string
	for _, check := range epic.Checks {
		checks = append(checks, string(check))
	}
	switch {
	case epic.Position > 0:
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
		return "stopped after " + counted(epic.Returns, "return")
	case len(checks) == 0:
	case epic.State == status.Waiting:
		return "for " + strings.Join(checks, ", ")
	case epic.State == status.Returned, epic.State == status.Reverted:
		return "by " + strings.Join(checks, ", ")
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

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// span is a duration in its one largest useful unit.
func span(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0fs", max(0, d.Seconds()))
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0fm", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0fh", d.Hours())
	}
	return fmt.Sprintf("%.0fd", d.Hours()/24)
}

func repoPath(repo string) string { return (&url.URL{Path: "/repos/" + repo}).EscapedPath() }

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
func runLog(link string) string { return logPath.FindString(web(link)) }

// phrase is plain text followed by code, either of which may be empty.
type phrase struct{ Text, Code string }

var codeSpan = regexp.MustCompile("``(.+?)``|`([^`]+)`")

// prose picks the code spans out of one of landbot's sentences.
func prose(sentence string) []phrase {
	var phrases []phrase
	from := 0
	for _, at := range codeSpan.FindAllStringSubmatchIndex(sentence, -1) {
		phrases = append(phrases, phrase{sentence[from:at[0]], sentence[max(at[2], at[4]):max(at[3], at[5])]})
		from = at[1]
	}
	return append(phrases, phrase{Text: sentence[from:]})
}
