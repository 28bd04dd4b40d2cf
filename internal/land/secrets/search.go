package secrets

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/report"
)

// match is a credential on a line of a page.
type match struct {
	line int
	rule string
}

// search finds the credentials that lie, at least in part, on a page's added lines.
func (s *ruleSet) search(p *page, path string) ([]match, error) {
	var matches []match
	for r, spans := range s.suspects(p) {
		if !r.covers(path) {
			continue
		}
		for _, lines := range spans {
			if !r.quick().Match(p.lines(lines)) {
				continue
			}
			detector, err := r.detector()
			if err != nil {
				return nil, err
			}
			fragment := detect.Fragment{Raw: string(p.lines(lines)), FilePath: path, StartLine: lines.first} //nolint:staticcheck // Detect takes no other type
			for _, finding := range detector.Detect(fragment) {
				if at := secretLines(finding); p.adds(at) && !isCommitID(finding) {
					matches = append(matches, match{at.first, r.id})
				}
			}
		}
	}
	return withoutRepeats(matches), nil
}

// suspects gives, for each rule whose keyword is on the page, the lines to try it on.
func (s *ruleSet) suspects(p *page) map[*rule][]span {
	suspects := map[*rule][]span{}
	for _, r := range s.wide {
		if slices.ContainsFunc(r.keywords, func(keyword []byte) bool { return bytes.Contains(p.folded, keyword) }) {
			suspects[r] = []span{p.whole()}
		}
	}
	walked := 0
	for line, added := range p.added {
		if !added {
			continue
		}
		from := max(walked, p.starts[line]-lookBack)
		walked = p.starts[line+1]
		s.keywords.Walk(p.folded[from:walked], func(end, _, keyword int64) bool {
			at := from + int(end)
			for _, r := range s.byKeyword[keyword] {
				suspects[r] = extend(suspects[r], span{p.lineAt(at), p.lineAt(at + r.reach)})
			}
			return true
		})
	}
	return suspects
}

// extend adds a span that starts no earlier than the last, so that no line is tried twice.
func extend(spans []span, next span) []span {
	if last := len(spans) - 1; last >= 0 && next.first <= spans[last].last {
		spans[last].last = next.last
		return spans
	}
	return append(spans, next)
}

// secretLines is where the secret itself lies; a rule's match may start lines before it.
func secretLines(f report.Finding) span {
	before := f.Match[:max(0, strings.LastIndex(f.Match, f.Secret))]
	first := f.StartLine + strings.Count(before, "\n")
	return span{first, first + strings.Count(f.Secret, "\n")}
}

// isCommitID spots the one rule that takes any 40 hex digits near its vendor's name for a token.
func isCommitID(f report.Finding) bool {
	return f.RuleID == "sourcegraph-access-token" && len(f.Secret) == 40
}

// withoutRepeats sorts matches, and drops a guess on a line where another rule knows better.
func withoutRepeats(matches []match) []match {
	known := map[int]bool{}
	for _, m := range matches {
		known[m.line] = known[m.line] || m.rule != genericRule
	}
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.rule == genericRule && known[m.line] })
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.line-b.line, cmp.Compare(a.rule, b.rule)) })
	return matches
}
