package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
	"landbot/internal/report"
)

// namedPaths is how many fenced paths a need names.
const namedPaths = 3

// urgency puts what stops a whole repository before what stops one epic.
var urgency = []NeedKind{
	NeedFailing, NeedUnrecorded, NeedMainRed, NeedGate, NeedAdmin, NeedPaused, NeedNameTaken,
	NeedFence, NeedTests, NeedStopped, NeedBlocked, NeedDecision, NeedReview, NeedSlow,
}

// stopsAll reports whether a need keeps every request of its repository, or of its branch, from landing.
func (n Need) stopsAll() bool {
	return slices.Contains([]NeedKind{NeedFailing, NeedMainRed, NeedGate, NeedPaused}, n.Kind)
}

// holds reports whether a need is why a request in its repository waits.
func (n Need) holds(epic protocol.EpicID, branch string) bool {
	return (n.stopsAll() || n.Epic.Is(epic) && n.Kind != NeedDecision) && (n.Branch == "" || n.Branch == branch)
}

// needs lists what waits on a person: the most urgent kind first, and the oldest first within it.
func (s snapshot) needs(repos []RepoStatus) []Need {
	ofEpics := map[string][]Need{}
	for _, epic := range s.epics {
		ofEpics[epic.Repo] = append(ofEpics[epic.Repo], epicNeeds(epic)...)
	}
	needs := []Need{}
	for _, repo := range repos {
		own := slices.Concat(s.repoNeeds(repo), s.unrecorded(repo), s.takenNames(repo), s.adminNeeds(repo), s.decisions(repo), ofEpics[repo.Name])
		for _, request := range s.requests[repo.Name] {
			own = append(own, requestNeeds(repo, request)...)
		}
		needs = append(append(needs, own...), s.slowNeeds(repo, own)...)
	}
	slices.SortStableFunc(needs, func(a, b Need) int {
		return cmp.Or(slices.Index(urgency, a.Kind)-slices.Index(urgency, b.Kind), a.Since.Compare(b.Since), cmp.Compare(a.Epic, b.Epic))
	})
	return needs
}

// decisions lists the desk's open cards that no other need stands for.
func (s snapshot) decisions(repo RepoStatus) (needs []Need) {
	for _, card := range s.cards[repo.Name] {
		needs = append(needs, Need{
			Kind: NeedDecision, Repo: repo.Name, Epic: card.Epic, Since: card.Filed, URL: card.URL, Message: card.Title,
			Fix: fmt.Sprintf("An owner answers in a comment on issue #%d, and labels it answered.", card.Number),
		})
	}
	return needs
}

func (s snapshot) repoNeeds(repo RepoStatus) []Need {
	var needs []Need
	if health := repo.Health; health.Error != "" {
		need := Need{Kind: NeedFailing, Repo: repo.Name, Since: health.LastGood, Message: health.Code + ": " + health.Error, Fix: health.Fix}
		if need.Fix == "" {
			need.Fix, need.Command = "landbot keeps retrying. If this lasts, look for the cause with:", repo.command("doctor")
		}
		needs = append(needs, need)
	}
	if repo.Paused {
		need := Need{
			Kind: NeedPaused, Repo: repo.Name, Since: repo.Pause.Since, Message: cmp.Or(repo.Pause.Reason, "No reason was given."),
			Fix: "Nothing lands until you run:", Command: repo.command("resume " + repo.Name),
		}
		if until := repo.Pause.Until; !until.IsZero() {
			need.Fix = "Nothing lands before " + report.Moment(until) + ", unless you run:"
		}
		needs = append(needs, need)
	}
	for _, shown := range repo.Branches {
		if stalled := s.queues[repo.Name][shown.Branch].Stalled; stalled != "" {
			needs = append(needs, Need{
				Kind: NeedGate, Repo: repo.Name, Branch: shown.Branch, Message: stalled,
				Fix: checks.StartCI + " To try it:", Command: repo.command("doctor --rehearse --repo " + repo.Name),
			})
		}
		if shown.Red {
			alert, _ := s.redAlert(repo.Name, shown.Branch)
			needs = append(needs, Need{
				Kind: NeedMainRed, Repo: repo.Name, Branch: shown.Branch, Since: alert.At, URL: alert.URL,
				Message: cmp.Or(alert.Message, fmt.Sprintf("%s fails its gate at %s.", shown.Branch, shown.Tip.Short())),
				Fix:     "Have a worker send a fix as an epic or, if the code is sound, mend the gate or CI.",
			})
		}
	}
	return needs
}

// adminNeeds lists what the repository's requests wait on an admin for: one entry for each task,
// with its oldest request. What repoNeeds has said is not said again.
func (s snapshot) adminNeeds(repo RepoStatus) []Need {
	var needs []Need
	for _, request := range s.requests[repo.Name] {
		for _, finding := range request.Findings {
			said := finding.Admin == repo.Health.Fix || repo.Health.Error != "" && finding == checks.Unchecked() && request.Trouble == "" ||
				finding.Admin == checks.StartCI && s.queues[repo.Name][request.Base].Stalled != ""
			if finding.Admin == "" || said || slices.ContainsFunc(needs, func(need Need) bool { return need.Fix == finding.Admin }) {
				continue
			}
			needs = append(needs, Need{
				Kind: NeedAdmin, Repo: repo.Name, Branch: request.Base, Epic: request.Epic, Since: request.Heard, URL: request.PullURL, Fix: finding.Admin,
				Message: strings.TrimSpace(finding.Message + " " + quote.Clip(cmp.Or(finding.Output, request.Trouble), 1000)),
			})
		}
	}
	return needs
}

// unrecorded lists the audit's alarms since the repository was last resumed.
func (s snapshot) unrecorded(repo RepoStatus) []Need {
	var needs []Need
	for _, alert := range s.alerts[repo.Name] {
		if alert.Kind == life.EventRepoResumed {
			break
		}
		if alert.Kind == life.EventUnrecorded {
			needs = append(needs, Need{
				Kind: NeedUnrecorded, Repo: repo.Name, Branch: alert.Branch, Since: alert.At, Message: alert.Message,
				Fix:     "Find out how it got past landbot. In a clone, this lists every commit without a record:",
				Command: repo.VerifyCommand(alert.Branch, s.identities[repo.Name].Former),
			})
		}
	}
	return needs
}

// takenNames lists the logins in the config that have passed to another account.
func (s snapshot) takenNames(repo RepoStatus) []Need {
	var needs []Need
	for _, login := range slices.Sorted(maps.Keys(s.taken[repo.Name])) {
		name := s.taken[repo.Name][login]
		needs = append(needs, Need{
			Kind: NeedNameTaken, Repo: repo.Name, Since: name.Since, Message: report.NameTaken(login, name.Was, name.Is),
			Fix: report.AcceptName(name.Forge), Command: report.AccountIDs(login, name.Is),
		})
	}
	return needs
}

func requestNeeds(repo RepoStatus, request life.Request) []Need {
	var needs []Need
	var fenced []string
	base := Need{Repo: repo.Name, Branch: request.Base, Epic: request.Epic, Since: request.Heard, URL: request.PullURL}
	for _, finding := range request.Findings {
		switch {
		case finding.Check == checks.Fence && finding.Path != "":
			fenced = append(fenced, quote.Exact(quote.Clip(finding.Path, 300)))
		case finding.Check == checks.Review && len(needs) == 0:
			need := base
			need.Kind, need.Message, need.Fix = NeedReview, finding.Message, "Review the pull request."
			needs = append(needs, need)
		}
	}
	if len(fenced) > 0 {
		paths := strings.Join(fenced[:min(len(fenced), namedPaths)], ", ")
		if len(fenced) > namedPaths {
			paths += " and more"
		}
		need := base
		need.Kind, need.Message = NeedFence, "It crosses the fence at "+paths+"."
		need.Fix, need.Command = howToApprove(checks.Fence, repo, request)
		needs = append(needs, need)
	}
	if findings := request.TestsToApprove(); len(findings) > 0 {
		need := base
		need.Kind, need.Message = NeedTests, findings[0].Message
		if len(findings) > 1 {
			need.Message += fmt.Sprintf(" The reply has %s.", report.Count(len(findings)-1, "more finding"))
		}
		need.Fix, need.Command = howToApprove(checks.Tests, repo, request)
		needs = append(needs, need)
	}
	return needs
}

func howToApprove(check checks.ID, repo RepoStatus, request life.Request) (fix, command string) {
	if repo.SignedApprovals {
		return "To let it through, an owner comments with the line that this prints:", report.ApproveCommand(check, repo.Name, request.Epic, request.SHA)
	}
	return "To let it through, an owner comments on the pull request:", fmt.Sprintf("EPIC %s APPROVE %s", request.Epic, request.SHA)
}

func epicNeeds(epic life.Epic) []Need {
	need := Need{Repo: epic.Repo, Epic: epic.ID, Since: epic.Changed, URL: epic.PullURL}
	switch {
	case epic.Stopped && epic.State.Active():
		need.Kind, need.Message = NeedStopped, fmt.Sprintf("It was returned %d times in a row.", epic.Returns)
		need.Fix = "A coordinator or owner briefs it again, or says READY for it."
	case epic.State == life.EpicBlocked:
		need.Kind, need.Message = NeedBlocked, cmp.Or(epic.Reason, "No reason was given.")
		need.Fix, need.Command = "A coordinator or owner comments, with the answer after these words:", fmt.Sprintf("EPIC %s ANSWER", epic.ID)
	default:
		return nil
	}
	return []Need{need}
}
