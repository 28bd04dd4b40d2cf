package protocol

import (
	"strings"

	"landbot/internal/git/object"
	"landbot/internal/lazy"
)

// MaxHandoffBytes limits a handoff file.
const MaxHandoffBytes = 1 << 20

// Handoff is a worker's claim about its epic. A field whose value was not valid is empty.
type Handoff struct {
	Epic                 EpicID     `json:"epic"`
	Profile              string     `json:"profile"`
	Session              string     `json:"session"`
	Branch               string     `json:"branch"`
	Status               string     `json:"status"` // working, blocked or ready
	Base                 object.ID  `json:"base,omitempty"`
	Children             []Child    `json:"children,omitempty"`
	Discovered           []Item     `json:"discovered,omitempty"`
	Questions            []Question `json:"questions,omitempty"`
	SharedChangeRequests []Item     `json:"shared_change_requests,omitempty"`
	Runs                 []string   `json:"runs,omitempty"`
	Lane                 *Lane      `json:"lane,omitempty"`
}

// Child is a part of the epic, and what became of it.
type Child struct {
	ID      EpicID      `json:"id"`
	Outcome string      `json:"outcome"` // done, deferred, reparented or open
	Commits []object.ID `json:"commits,omitempty"`
	To      EpicID      `json:"to,omitempty"`
	Note    string      `json:"note,omitempty"`
}

// Item is work that the worker found, or needs from someone else.
type Item struct {
	Text  string   `json:"text"`
	Paths []string `json:"paths,omitempty"`
}

// Question is for the coordinator or the owner.
type Question struct {
	Text     string `json:"text"`
	Blocking bool   `json:"blocking,omitempty"`
}

// Lane is the handoff's copy of its run's result.
type Lane struct {
	Verdict string    `json:"verdict"` // passed, failed or partial
	Seconds float64   `json:"seconds"`
	Head    object.ID `json:"head"`
	Gates   []Result  `json:"gates"`
}

var (
	profileName = lazy.Regexp(`^[a-z][a-z0-9-]*$`)
	oneWord     = lazy.Regexp(`^[^\s\pZ]+$`)
	runID       = lazy.Regexp(`^run-[A-Za-z0-9._-]+$`)
)

// ParseHandoff reads a handoff and lists all its problems. The handoff is nil only if the file is
// no JSON object. Whether it fits a request (name, branch, status, verdict) is for the checks.
func ParseHandoff(data []byte) (*Handoff, []string) {
	top, err := readDocument(data, MaxHandoffBytes)
	if err != nil {
		return nil, []string{err.Error()}
	}
	top.optional("$schema").text()
	h := &Handoff{
		Epic:    top.required("epic").epic(),
		Profile: top.required("profile").matching(profileName(), "a name of lower-case letters, digits and hyphens"),
		Session: top.required("session").filledText(),
		Branch:  top.required("branch").matching(oneWord(), "a branch's name, without spaces"),
		Status:  top.required("status").oneOf("working", "blocked", "ready"),
		Base:    top.optional("base").sha(),
	}
	ready := h.Status == "ready"
	h.Children = eachRecord(top.optional("children"), func(r record) Child { return readChild(r, ready) })
	h.Questions = eachRecord(top.optional("questions"), func(r record) Question { return readQuestion(r, ready) })
	h.Discovered = eachRecord(top.optional("discovered"), readDiscovery)
	h.SharedChangeRequests = eachRecord(top.optional("shared_change_requests"), readChangeRequest)
	h.Runs = each(top.optional("runs"), func(v value) string { return v.matching(runID(), "a run's id such as run-wc-3-1") })
	lane := top.optional("lane")
	if r, ok := lane.record(); ok {
		h.Lane = readLane(r)
	} else if ready && !lane.present() {
		lane.fail("is missing, which a ready handoff needs")
	}
	return h, *top.problems
}

func readChild(r record, ready bool) Child {
	to := r.optional("to")
	child := Child{
		ID:      r.required("id").epic(),
		Outcome: r.required("outcome").oneOf("done", "deferred", "reparented", "open"),
		Commits: each(r.optional("commits"), value.sha),
		To:      to.epic(),
		Note:    r.optional("note").text(),
	}
	switch {
	case child.Outcome == "open" && ready:
		r.fail("(%s) is still open in a ready handoff", child.ID)
	case child.Outcome == "deferred" && strings.TrimSpace(child.Note) == "":
		r.fail("(%s) is deferred without a note that says why", child.ID)
	case child.Outcome == "reparented" && !to.present():
		r.fail(`(%s) is reparented without a "to" that names the new epic`, child.ID)
	}
	return child
}

func readQuestion(r record, ready bool) Question {
	question := Question{Text: r.required("text").filledText()}
	question.Blocking, _ = decode[bool](r.optional("blocking"), "true or false")
	if question.Blocking && ready {
		r.fail("is still blocking in a ready handoff")
	}
	return question
}

func readDiscovery(r record) Item {
	return Item{Text: r.required("text").filledText(), Paths: each(r.optional("paths"), value.text)}
}

func readChangeRequest(r record) Item {
	paths := r.required("paths")
	item := Item{Text: r.required("text").filledText(), Paths: each(paths, value.filledText)}
	if paths.present() && paths.raw[0] == '[' && len(item.Paths) == 0 {
		paths.fail("must name at least one path")
	}
	return item
}

func readLane(r record) *Lane {
	lane := &Lane{
		Verdict: r.required("verdict").oneOf("passed", "failed", "partial"),
		Head:    r.required("head").sha(),
		Gates:   eachRecord(r.required("gates"), readResult),
	}
	seconds := r.required("seconds")
	lane.Seconds, _ = decode[float64](seconds, "a number")
	if lane.Seconds < 0 {
		seconds.fail("must not be negative")
	}
	return lane
}
