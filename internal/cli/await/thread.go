package await

import (
	"cmp"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/forge"
	"landbot/internal/git/object"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
)

// thread is a pull request, and all that was written on it.
type thread struct {
	author string
	head   object.ID
	closed bool
	texts  []forge.Text
}

// reply is a comment that looks like landbot's answer to a READY.
type reply struct {
	life.Answer
	comment forge.Text
}

// ready is a READY line, and its reply if it has one.
type ready struct {
	protocol.Line
	text  forge.Text
	own   bool // the pull request's author wrote it
	reply *reply
}

// replies lists the comments that carry an answer, oldest first. The worker's own never count.
func (t thread) replies() []reply {
	var replies []reply
	for _, text := range t.texts {
		marker, marked := report.ReadMarker(text.Body)
		if marked && marker.Answer != nil && text.Kind == forge.TextComment && !strings.EqualFold(text.Author, t.author) {
			replies = append(replies, reply{*marker.Answer, text})
		}
	}
	return replies
}

// readies pairs each text's READY with its reply. The key in a reply names the text and the line
// that it answers, so the refusal of an earlier READY never passes for that of a new one.
func (t thread) readies(replies []reply) []ready {
	byKey := map[string]*reply{}
	for i := range replies {
		byKey[replies[i].Key] = &replies[i]
	}
	var all []ready
	for _, text := range t.texts {
		own := strings.EqualFold(text.Author, t.author)
		if _, marked := report.ReadMarker(text.Body); marked && !own {
			continue // landbot's own lines never count
		}
		if line := readyIn(text); line != nil {
			all = append(all, ready{Line: *line, text: text, own: own, reply: byKey[life.LineKey(text, *line)]})
		}
	}
	return all
}

// readyIn is the READY that landbot answers in a text: the last, or else the last near miss.
func readyIn(text forge.Text) *protocol.Line {
	var good, miss *protocol.Line
	for _, line := range protocol.ParseText(text.Body) {
		switch withdraws := line.Verb == protocol.Blocked || line.Verb == protocol.Paused || line.Verb == protocol.Cancel; {
		case line.Verb == protocol.Ready && line.Fault == nil && namesOwnPull(text, line):
			good = &line
		case line.Verb == protocol.Ready:
			miss = &line
		case withdraws && line.Fault == nil && (good == nil || good.Epic.Is(line.Epic)):
			good, miss = nil, nil
		}
	}
	return cmp.Or(good, miss)
}

func namesOwnPull(text forge.Text, line protocol.Line) bool {
	_, number, named := protocol.PullNumber(line.URL)
	return !named || number == text.Number
}

// weight ranks answered lines before their order does: one that gave way or was erased, and
// someone else's that changed nothing, are not what a worker waits for.
func (r ready) weight() int {
	unheeded := slices.ContainsFunc(r.reply.Findings, func(f checks.Finding) bool { return f.Check == checks.Line || f.Check == checks.Author })
	switch {
	case unheeded && !r.own:
		return 0
	case r.reply.Note == life.NoteSuperseded, r.reply.Note == life.NoteErased:
		return 1
	}
	return 2
}

// overtakes reports whether a READY without a reply is newer than one with.
func (r ready) overtakes(answered ready, head object.ID) bool {
	switch {
	case answered.weight() < 2:
		return true
	case !r.own && (answered.reply.State == life.Landed || answered.reply.comment.Updated.After(r.text.Updated)):
		return false // landbot has spoken since, and leaves some strangers unanswered
	case r.text.Kind == forge.TextBody:
		return r.SHA == head // no forge says when a body was edited
	case answered.text.Kind == forge.TextBody:
		return true
	}
	// Forges tell time by the second; within one, ids tell the order.
	if order := r.text.Updated.Compare(answered.text.Created); order != 0 {
		return order > 0
	}
	return r.text.Kind != answered.text.Kind || r.text.ID > answered.text.ID
}

// standing is where the newest READY stands, by the replies that are believed. Its state is New
// while it has no reply, and empty if there is no READY.
func (t thread) standing(believed []reply) life.Answer {
	var answered, unanswered []ready
	for _, r := range t.readies(believed) {
		if r.reply != nil {
			answered = append(answered, r)
		} else {
			unanswered = append(unanswered, r)
		}
	}
	// A READY that a review or green checks imply has a reply and no line; so has one that was deleted.
	for i, r := range believed {
		hasLine := slices.ContainsFunc(answered, func(line ready) bool { return line.reply.Key == r.Key })
		if !hasLine && (r.SHA == t.head || r.State == life.Landed) {
			// Dated before every line, so that any which awaits its reply overtakes it.
			answered = append(answered, ready{text: forge.Text{Kind: forge.TextComment}, reply: &believed[i]})
		}
	}
	var newest ready
	if len(answered) > 0 {
		newest = slices.MaxFunc(answered, func(a, b ready) int {
			return cmp.Or(cmp.Compare(a.weight(), b.weight()), cmp.Compare(a.reply.comment.ID, b.reply.comment.ID))
		})
	}
	for _, r := range slices.Backward(unanswered) {
		if newest.reply == nil || r.overtakes(newest, t.head) {
			return life.Answer{Epic: r.Epic, SHA: r.SHA, State: life.New}
		}
	}
	if newest.reply == nil {
		return life.Answer{}
	}
	return newest.reply.Answer
}

// standingOf is where the READY in one comment stands or, once a newer one has taken its place,
// where that does. A forge may not list a comment that it has only just taken.
func (t thread) standingOf(comment int64, believed []reply) life.Answer {
	for _, r := range t.readies(believed) {
		switch {
		case r.text.Kind != forge.TextComment || r.text.ID != comment:
		case r.reply == nil:
			return life.Answer{Epic: r.Epic, SHA: r.SHA, State: life.New}
		case r.reply.Note == life.NoteSuperseded:
			return t.standing(believed)
		default:
			return r.reply.Answer
		}
	}
	// The line is not listed yet, or has been erased: only a later reply can speak of it.
	return t.standing(slices.DeleteFunc(believed, func(r reply) bool { return r.comment.ID < comment }))
}
