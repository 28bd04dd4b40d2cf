package report

import (
	"fmt"
	"slices"
	"strings"

	"landbot/internal/checks"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/protocol/quote"
)

// afterRead answers an AFTER line with what its epic now comes after.
func afterRead(r life.Response) string {
	text := fmt.Sprintf("With this line, %s lands only after %s.", r.Line.Epic, protocol.JoinIDs(r.Precedents.Epics))
	if len(r.Precedents.Epics) == 0 {
		text = fmt.Sprintf("With this line, no AFTER line holds %s back.", r.Line.Epic)
	}
	unnamed := func(id protocol.EpicID) bool { return !slices.ContainsFunc(r.Line.After, id.Is) }
	if slices.ContainsFunc(r.Precedents.Led, unnamed) {
		text += fmt.Sprintf(" A coordinator or owner named %s, and only one of them can lift that.", protocol.JoinIDs(r.Precedents.Led))
	}
	if len(r.Unheard) > 0 {
		text += fmt.Sprintf(" landbot has not heard of %s yet; if that is a slip, write the line again.", protocol.JoinIDs(r.Unheard))
	}
	return text
}

// Recall says how a REVERT line stands. It is empty if there is nothing to say.
func Recall(news life.RecallNews, landing life.Landing, pause *life.Pause) string {
	epic, branch := news.Recall.Epic, quote.Code(news.Recall.Branch)
	var parts []string
	switch {
	case len(news.Findings) > 0:
		findings, _ := fitting(news.Findings)
		parts = []string{ignored(protocol.Revert, findings...)}
	case news.Revert != "":
		parts = []string{fmt.Sprintf("landbot has taken %s (%s) off %s, by %s.", epic, landing.Merge.Short(), branch, news.Revert.Short())}
	case news.Accepted:
		parts = []string{
			fmt.Sprintf("landbot is taking %s (%s) off %s, ahead of the queue. If it cannot, it says why here.", epic, landing.Merge.Short(), branch),
			paused(pause, quote.Code),
		}
	default:
		return ""
	}
	parts = append(parts, checks.Followers(landing.Followers))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
