package life

import (
	"cmp"
	"slices"
	"time"

	"landbot/internal/checks"
	"landbot/internal/protocol"
)

// Precedents is what an epic's AFTER lines come to.
type Precedents struct {
	Epics []protocol.EpicID
	Led   []protocol.EpicID // those of them that a coordinator or owner named, which the worker cannot lift
	Fault *protocol.Fault   // the newest line cannot be read
}

// After folds an epic's lines, oldest first, for a pull request by this author. A line takes the
// place of those before it, but a worker's only of a worker's. All lapse when the epic lands.
func After(lines []Line, author Account, landings []Landing) Precedents {
	var landed time.Time
	for _, landing := range landings {
		if !landing.Reverted() {
			landed = landing.Time
		}
	}
	var (
		p   Precedents
		own []protocol.EpicID
	)
	for _, line := range lines {
		lapsed := !line.Said.At.IsZero() && line.Said.At.Before(landed)
		if line.Verb != protocol.After || lapsed || !line.Leads && author.Login != "" && line.By != "" && !line.SaidBy().Is(author) {
			continue
		}
		p.Fault = line.Fault
		switch {
		case line.Fault != nil:
		case line.Leads:
			p.Led, own = line.After, nil
		default:
			own = line.After
		}
	}
	p.Epics = slices.Clone(p.Led)
	for _, id := range own {
		if !slices.ContainsFunc(p.Epics, id.Is) {
			p.Epics = append(p.Epics, id)
		}
	}
	return p
}

// hearAfter keeps an AFTER line, and answers with what the epic now comes after. One that cannot
// be read is kept too, or a READY beside it would land out of turn.
func (b *Book) hearAfter(h Hearing, line Spoken) {
	author := cmp.Or(h.Pull.OpenedBy(), b.epic(line.Epic).worker())
	objections := objectToWithdrawal(h.Speaker, author)
	if objections == nil && h.editorIsUnknown(line) {
		objections = []checks.Finding{checks.UnknownEditor()}
	}
	if objections != nil || line.Fault != nil {
		b.ignore(h, line, append(checks.Misspoken(line.Line, ""), objections...)...)
	}
	if objections != nil || line.Epic == "" {
		return
	}
	b.saveLine(h.stored(line))
	if line.Fault != nil {
		return
	}
	response := Response{Precedents: After(b.linesOf(line.Epic), author, h.Landings[line.Epic.Key()])}
	for _, id := range line.After {
		if b.epic(id).State == "" {
			response.Unheard = append(response.Unheard, id)
		}
	}
	b.respond(h, line, response)
	if !h.Old {
		b.Rejudge(line.Epic, checks.After)
	}
}

// Stacks finds an open pull request by the branch that holds its work.
type Stacks map[string]Pull

// NewStacks indexes the open pull requests. Of several from one branch, the first counts.
func NewStacks(open []Pull) Stacks {
	stacks := Stacks{}
	for _, pull := range slices.Backward(open) {
		if !pull.Fork {
			stacks[pull.Branch] = pull
		}
	}
	return stacks
}

// Root follows a branch down through the pull requests that are stacked there, to one that landbot
// lands on or that has no open pull request.
func (s Stacks) Root(branch string, governs func(string) bool) string {
	for range len(s) { // they may form a ring
		below, found := s[branch]
		if !found || governs(branch) {
			break
		}
		branch = below.Base
	}
	return branch
}
