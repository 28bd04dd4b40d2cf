package admin

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"landbot/internal/protocol/quote"
	"landbot/internal/report"
	"landbot/internal/server/status"
)

// WhyText writes an explanation for a terminal.
func WhyText(out io.Writer, found status.Explanation) error {
	var parts []string
	for _, why := range found.Answers {
		parts = append(parts, whyText(why, found.Now)...)
	}
	_, err := fmt.Fprintln(out, strings.Join(parts, "\n\n"))
	return err
}

// whyText is one answer, as paragraphs.
func whyText(why status.Why, now time.Time) []string {
	where := fmt.Sprintf("%s: %s for %s", why.Repo, why.State, age(now.Sub(why.Since)))
	if why.Worker != "" {
		where += ", worker " + why.Worker
	}
	parts := []string{rows("", why.Summary, where+" "+why.PullURL)}
	for _, reason := range why.Reasons {
		lines := []string{reason.Message}
		for line := range strings.Lines(reason.Output) {
			lines = append(lines, "| "+line)
		}
		lines = append(lines, reason.URL, reason.Who.Sentence(), "Fix: "+reason.Fix)
		parts = append(parts, rows(reason.Kind, append(lines, strings.Split(reason.Advice, "\n")...)...))
	}
	var facts []string
	if why.Progress != nil {
		facts = report.Progress(*why.Progress, why.Branch, quote.OneLine)
	}
	for _, other := range why.Follows {
		facts = append(facts, fmt.Sprintf("It is to land after %s (%s).", other.Epic, cmp.Or(string(other.State), "not heard of")))
	}
	for _, other := range why.HoldsUp {
		facts = append(facts, fmt.Sprintf("%s waits for it.", other.Epic))
	}
	for _, other := range why.Collisions {
		facts = append(facts, fmt.Sprintf("It collides with %s, in %q.", strings.TrimSpace(fmt.Sprintf("#%d %s", other.Number, other.Epic)), other.Paths))
	}
	if len(facts) > 0 {
		parts = append(parts, rows("", facts...))
	}
	return parts
}

// rows sets the lines that are not empty under a label, if there is one.
func rows(label string, lines ...string) string {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	if label != "" {
		label += "  "
	}
	for i, line := range lines {
		lines[i], label = label+quote.OneLine(line), strings.Repeat(" ", len(label))
	}
	return strings.Join(lines, "\n")
}
