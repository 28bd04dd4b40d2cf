package desk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"landbot/internal/forge"
	"landbot/internal/lazy"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
)

// The labels that the desk sets and reads.
const (
	labelDecision     = "decision"
	labelAction       = "action"
	labelAnswered     = "answered"
	labelDone         = "done"
	labelObsolete     = "obsolete"
	labelDiscovered   = "discovered"
	labelSharedChange = "shared-change"
)

func hasLabel(issue forge.Issue, label string) bool {
	return slices.ContainsFunc(issue.Labels, func(name string) bool { return strings.EqualFold(name, label) })
}

// kind says why an issue was filed. Kinds are part of keys, so their values never change.
type kind string

const (
	kindTask       kind = "task" // the only one that is no card
	kindQuestion   kind = "question"
	kindBlocked    kind = "blocked"
	kindFence      kind = "fence"
	kindTests      kind = "tests"
	kindStopped    kind = "stopped"
	kindSilent     kind = "silent"
	kindUnrecorded kind = "unrecorded"
	kindRedBranch  kind = "red"
)

// name is what the marker of one of the desk's issues says. It holds all that is needed to take
// the issue up again with the database gone.
type name struct {
	Kind  kind   `json:"kind"`
	Cause string `json:"cause"`           // a digest of what it is about
	Round int    `json:"round,omitempty"` // counts the earlier cards for the same cause
	// Origin is a card's epic, if it has one, or the key of the READY that filed a task.
	Origin string `json:"origin,omitempty"`
}

func newName(k kind, epic protocol.EpicID, about ...string) name {
	return name{Kind: k, Cause: life.Key(append([]string{string(k), epic.Key()}, about...)...), Origin: epic.Key()}
}

// gist makes two spellings of one text equal.
func gist(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// key fits a marker, which takes no dots. An id has one dash, before any dot, so none is lost.
func (n name) key() string {
	return fmt.Sprintf("desk-%s-%s-%d-%s", n.Kind, n.Cause, n.Round, strings.ReplaceAll(n.Origin, ".", "-"))
}

var keyParts = lazy.Regexp(`^desk-([a-z]+)-([0-9a-f]+)-([0-9]{1,6})-(\w*-?)(.*)$`)

func nameOf(issue forge.Issue) (name, bool) {
	marker, marked := report.ReadMarker(issue.Body.Body)
	parts := keyParts().FindStringSubmatch(marker.Key)
	if !marked || parts == nil {
		return name{}, false
	}
	round, _ := strconv.Atoi(parts[3]) // at most six digits
	return name{kind(parts[1]), parts[2], round, parts[4] + strings.ReplaceAll(parts[5], "-", ".")}, true
}

const wordPattern = `[\pL\pN]+(?:[._-][\pL\pN]+)*`

var (
	// A word goes on through a dot or dash that a letter or digit follows: wc-3.10, wc-3.1-b.
	word         = lazy.Regexp(wordPattern)
	titleOpening = lazy.Regexp("^[\\s\\pZ\\p{Cf}\\[(`*_]*" + "(" + wordPattern + ")")
)

// titleID is the word that a title starts with, bare or dressed, in lower case.
func titleID(title string) string {
	if found := titleOpening().FindStringSubmatch(title); found != nil {
		return strings.ToLower(found[1])
	}
	return ""
}

func under(epic, id protocol.EpicID) bool { return strings.HasPrefix(id.Key(), epic.Key()+".") }
