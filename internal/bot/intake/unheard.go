package intake

import (
	"cmp"
	"slices"
	"time"

	"landbot/internal/life"
	"landbot/internal/protocol"
)

// unheard holds, by their source, the texts that wait for a webhook or for an error to pass.
type unheard map[string]unheardText

type unheardText struct {
	number int
	epics  []protocol.EpicID
	since  time.Time
	polled bool
}

func (u *unheard) add(version life.Version, now time.Time) {
	text := unheardText{number: version.Number, polled: version.Polled}
	for _, line := range protocol.ParseText(version.Body) {
		text.epics = append(text.epics, line.Epic)
	}
	u.put(version.Source(), text, now)
}

func (u *unheard) put(source string, text unheardText, now time.Time) {
	if *u == nil {
		*u = unheard{}
	}
	text.since = cmp.Or((*u)[source].since, now)
	(*u)[source] = text
}

// since is when the newest of the texts on a pull request, or about an epic, began to wait.
func (u unheard) since(number int, epic protocol.EpicID) time.Time {
	var newest time.Time
	for _, text := range u {
		if text.number == number || slices.ContainsFunc(text.epics, epic.Is) {
			newest = later(newest, text.since)
		}
	}
	return newest
}
