package status

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/report"
)

// Actor is who can end a wait.
type Actor string

// The actors.
const (
	Nobody      Actor = "nobody" // it ends by itself
	Worker      Actor = "worker"
	Reviewer    Actor = "reviewer"
	Coordinator Actor = "coordinator" // or an owner
	Owner       Actor = "owner"
	Admin       Actor = "admin"
)

var actorSentences = map[Actor]string{
	Nobody: "It ends by itself.", Worker: "It is a worker's turn.", Reviewer: "A reviewer can act.",
	Coordinator: "A coordinator or owner can act.", Owner: "An owner can act.", Admin: "An admin can act.",
}

// Sentence says who that is, for people.
func (a Actor) Sentence() string { return actorSentences[a] }

// Reason is one thing that keeps an epic off its branch.
type Reason struct {
	Kind     string    `json:"kind"` // a check's id, a need's kind, or "ready" for the lack of a READY
	Refuses  bool      `json:"refuses,omitempty"`
	Who      Actor     `json:"who"`
	Since    time.Time `json:"since,omitzero"`
	Message  string    `json:"message"` // may hold a user's text
	Path     string    `json:"path,omitempty"`
	Fix      string    `json:"fix,omitempty"`
	Commands []string  `json:"commands,omitempty"` // those in Fix, and its lines
	Advice   string    `json:"advice,omitempty"`   // further lines on evidence
	URL      string    `json:"url,omitempty"`      // of the whole log, the run or the card
	Output   string    `json:"output,omitempty"`
}

var (
	checkActors = map[checks.ID]Actor{checks.Fence: Owner, checks.Tests: Owner, checks.Review: Reviewer, checks.Desk: Coordinator}
	needActors  = map[NeedKind]Actor{NeedMainRed: Worker, NeedStopped: Coordinator, NeedBlocked: Coordinator, NeedDecision: Owner}
)

// ReasonsOf puts a request's findings in those terms.
func ReasonsOf(request life.Request, since time.Time) []Reason {
	reasons := make([]Reason, 0, len(request.Findings))
	for _, finding := range request.Findings {
		fix, advice := finding.SplitFix()
		reason := Reason{
			Kind: string(finding.Check), Refuses: !finding.Waiting, Who: cmp.Or(checkActors[finding.Check], Nobody), Since: since,
			Message: finding.Message, Path: finding.Path, Advice: strings.Join(advice, "\n"), URL: finding.URL,
			Output: strings.Join(report.OutputTail(finding.Output), "\n"),
		}
		switch {
		case !finding.Waiting:
			reason.Who = Worker
		case finding.Admin != "":
			reason.Who = Admin
		}
		reasons = append(reasons, reason.withFix(strings.ReplaceAll(fix, "--key FILE --repo NAME", "--key FILE --repo "+request.Repo)))
	}
	return reasons
}

func (r Reason) withFix(fix string) Reason {
	r.Fix = fix
	for _, phrase := range checks.Phrases(fix) {
		if phrase.Command != "" {
			r.Commands = append(r.Commands, phrase.Command)
		}
	}
	return r
}

// WholeFix is Fix with its command, as a finding would word it.
func (n Need) WholeFix() string {
	if n.Command == "" {
		return n.Fix
	}
	return n.Fix + " `" + n.Command + "`"
}

func (n Need) reason() Reason {
	return Reason{Kind: string(n.Kind), Who: cmp.Or(needActors[n.Kind], Admin), Since: n.Since, Message: n.Message, URL: n.URL}.withFix(n.WholeFix())
}

// explain fills in the summary, the reasons and the progress.
func (s snapshot) explain(why *Why, needs []Need) {
	request := cmp.Or(why.Request, &life.Request{})
	why.Summary, why.Reasons = summary(why.Epic, *request), ReasonsOf(*request, why.Since)
	for _, need := range needs {
		// The other needs come from findings, which say more.
		ownState := need.Epic.Is(why.ID) && needActors[need.Kind] != ""
		if need.Repo == why.Repo && (ownState || request.State.Open() && need.stopsAll() && need.holds(why.ID, why.Branch)) {
			why.Reasons = append(why.Reasons, need.reason())
		}
	}
	if request.State.Open() {
		progress := s.queues[why.Repo][request.Base].Progress(*request, s.now)
		why.Progress = &progress
	}
	if s.isSlow(*request) {
		why.Summary += " " + s.slowness(*request)
	}
	if why.State == Working || why.State == Paused {
		lack := Reason{Kind: "ready", Who: Worker, Since: why.Since, Message: "landbot lands only what a READY line names."}
		why.Reasons = append(why.Reasons, lack.withFix(fmt.Sprintf("In the checkout, with the test command after these words, run `landbot submit %s --`.", why.ID)))
	}
}

var stateSummaries = map[State]string{
	Blocked:   "%[1]s is blocked: its worker waits for an answer.",
	Working:   "%[1]s has no open READY.",
	Paused:    "%[1]s is paused by its worker.",
	Cancelled: "%[1]s was cancelled, or its pull request was closed.",
	Testing:   "%[1]s has passed its checks, and the gate is testing it for %[2]s.",
	Queued:    "%[1]s has passed its checks, and waits its turn for %[2]s.",
	Landed:    "%[1]s is on %[2]s, by %[3]s.",
	Reverted:  "%[1]s landed on %[2]s as %[3]s, and was reverted.",
	Dropped:   "%[1]s landed on %[2]s as %[3]s, and is no longer on the branch.",
}

func summary(row Epic, request life.Request) string {
	format, known := stateSummaries[row.State]
	switch {
	case request.State == life.New:
		format = "%[1]s is being checked."
	case row.Suspect:
		format = "%[1]s is under suspicion of failing the gate for %[2]s."
	case !known || request.State == life.Reverted:
		return report.Headline(request.Answer)
	}
	return fmt.Sprintf(format, row.ID, cmp.Or(row.Branch, "its branch"), row.Merge.Short())
}
