package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

const (
	// maxQuoted, in characters, keeps a quotation within what a forge takes.
	maxQuoted = 8000
	// maxFollowUps, in bytes, leaves a reply room for its findings and its marker.
	maxFollowUps = 15000
	maxListed    = 30
)

var (
	lineBreak = regexp.MustCompile(`\r\n?|\n`)
	// A title has no code spans, and forges look for mentions and references in it.
	liveInTitle = regexp.MustCompile(`(?i)(@|[#!]|\bGH-|:/)([\w/])`)
)

// Quotation puts a user's text into a code block inside a quote. A code block alone would let a
// protocol line count for whoever copies it.
func Quotation(text string) string {
	lines := lineBreak.Split(quote.Clip(strings.TrimSpace(text), maxQuoted), -1)
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "\x00", " ")
	}
	return "> " + strings.ReplaceAll(quote.Block(strings.Join(lines, "\n")), "\n", "\n> ")
}

// titled ends a title with a user's text, in which a word joiner breaks each mention and reference.
func titled(start, text string) string {
	text = quote.Clip(strings.Join(strings.Fields(quote.OneLine(text)), " "), 100)
	for liveInTitle.MatchString(text) { // matches can overlap
		text = liveInTitle.ReplaceAllString(text, "$1\u2060$2")
	}
	return strings.TrimSuffix(start+": "+text, ": ")
}

func codeList[T ~string](texts []T) string {
	var spans []string
	for _, text := range texts[:min(len(texts), maxListed)] {
		spans = append(spans, quote.Code(quote.Clip(string(text), 200)))
	}
	if more := len(texts) - len(spans); more > 0 {
		spans = append(spans, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(spans, ", ")
}

func paragraphs(parts ...string) string {
	var text []string
	for _, part := range parts {
		if part != "" {
			text = append(text, part)
		}
	}
	return strings.Join(text, "\n\n")
}

// Issue is the text of an issue that landbot files.
type Issue struct{ Title, Body string }

// Topic is a kind of entry in a handoff.
type Topic string

// The entries that become issues.
const (
	TopicQuestion     Topic = "Question"
	TopicSharedChange Topic = "Shared change"
	TopicDiscovered   Topic = "Discovered"
)

// Landing is the landing whose handoff the desk goes through.
type Landing struct {
	Epic   protocol.EpicID
	Number int
	Base   string
	Merge  object.ID
	Runs   []string
}

func (l Landing) String() string {
	return fmt.Sprintf("%s (#%d) landed on %s as %s", l.Epic, l.Number, quote.Code(l.Base), l.Merge)
}

// Task is the issue for a discovered item or a shared change request.
func (l Landing) Task(topic Topic, item protocol.Item) Issue {
	title, what, paths := "Found by ", "found this outside its work", ""
	if topic == TopicSharedChange {
		title, what = "Shared change for ", "asks for this change outside its scope"
	}
	if len(item.Paths) > 0 {
		paths = "Paths: " + codeList(item.Paths)
	}
	return Issue{titled(title+string(l.Epic), item.Text), paragraphs(fmt.Sprintf("%s. Its worker %s:", l, what), Quotation(item.Text), paths)}
}

// ChildNote tells a child's issue what the handoff says of it.
func (l Landing) ChildNote(child protocol.Child) string {
	var verdict, commits, runs, note string
	switch child.Outcome {
	case "done":
		verdict = "is done"
		if len(child.Commits) > 0 {
			commits = "Commits: " + codeList(child.Commits)
		}
		if len(l.Runs) > 0 {
			runs = "Recorded runs: " + codeList(l.Runs)
		}
	case "reparented":
		verdict = fmt.Sprintf("moved to %s, so this stays open", child.To)
	default:
		verdict = "is deferred, so this stays open"
	}
	if strings.TrimSpace(child.Note) != "" {
		note = Quotation(child.Note)
	}
	return paragraphs(fmt.Sprintf("%s. Its handoff says that %s %s.", l, child.ID, verdict), commits, runs, note)
}

// ChildReverted is for an issue that a landing closed.
func ChildReverted(epic protocol.EpicID, merge, revert object.ID) string {
	return fmt.Sprintf("The landing of %s that closed this, %s, was reverted by %s. landbot reopens nothing: "+
		"the work comes back when the corrected epic lands.", epic, merge, revert)
}

// Duplicate is for an issue that was filed twice.
func Duplicate(first int) string { return fmt.Sprintf("landbot filed this twice. #%d stands.", first) }

// Fate is what became of one entry of a handoff. A %s in it stands for the issues.
type Fate string

// The fates of an entry.
const (
	FateListed    Fate = ""
	FateFiled     Fate = "filed as %s"
	FateFiledOnce Fate = "filed before, as %s"
	FateCard      Fate = "on the desk as %s"
	FateSettled   Fate = "was on the desk as %s"
	FateOverCap   Fate = "not filed: over the cap"
	FateClosed    Fate = "closed %s"
	FateLeftOpen  Fate = "%s stays open"
	FateReopened  Fate = "%s was reopened since, and stays open"
	FateStuck     Fate = "the forge refuses to close %s"
	FateNoIssue   Fate = "no open issue's title starts with this id"
	FateForeign   Fate = "its issue is left alone, since the id is neither under this epic nor in its brief"
	FateUnended   Fate = "its issue stays open, since not every child is done"
	FateReverted  Fate = "nothing closed, since the landing was reverted"
)

// Of names the issues that the fate is about.
func (f Fate) Of(numbers ...int) Fate {
	var references []string
	for _, number := range numbers {
		references = append(references, fmt.Sprintf("#%d", number))
	}
	return Fate(fmt.Sprintf(string(f), strings.Join(references, ", ")))
}

func followUp(what string, fates []Fate) string {
	separator := ": "
	for _, fate := range fates {
		if fate != FateListed {
			what, separator = what+separator+string(fate), "; "
		}
	}
	return what + "."
}

// ChildFollowUp is a child's line in the landed reply.
func ChildFollowUp(child protocol.Child, fates ...Fate) string {
	what := fmt.Sprintf("%s is %s", quote.Code(string(child.ID)), cmp.Or(child.Outcome, "open"))
	if child.Outcome == "reparented" {
		what += " to " + quote.Code(string(child.To))
	}
	if note := quote.Code(quote.Clip(child.Note, 200)); note != "" {
		what += " (" + note + ")"
	}
	return followUp(what, fates)
}

// ItemFollowUp is the line of a question, a discovered item or a shared change request.
func ItemFollowUp(topic Topic, text string, fate Fate) string {
	return followUp(string(topic)+" "+quote.Code(quote.Clip(text, 200)), []Fate{fate})
}

// The reasons why a summary only lists a handoff's entries.
const (
	FilingOff = "Nothing was filed or closed: `desk.file_issues` is off."
	IssuesOff = "Nothing was filed or closed: this repository has its issues turned off."
	TooOld    = "Nothing was filed or closed: landbot learnt of this landing more than a week late."
)

// CapHit says how much of a handoff was left out.
func CapHit(left, tasks, cards, children int) string {
	return fmt.Sprintf("The cap was hit, and left out %s. One handoff files at most %d issues, has %d open questions on the desk, "+
		"and follows up %d children. The handoff file has the rest.", Count(left, "item"), tasks, cards, children)
}

// FitFollowUps keeps the first lines, and counts those that a reply has no room for.
func FitFollowUps(lines []string) []string {
	size := 0
	for i, line := range lines {
		size += len(line) + len("\n- ")
		if size > maxFollowUps {
			return append(lines[:i:i], Count(len(lines)-i, "more line")+" did not fit here; see the handoff file.")
		}
	}
	return lines
}
