package secrets

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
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
			judge, err := r.matcher()
			if err != nil {
				return nil, err
			}
			for _, found := range judge.find(string(p.lines(lines)), path) {
				first := p.lineAt(p.starts[lines.first] + found.start)
				if p.adds(span{first, first + strings.Count(found.secret, "\n")}) && !isCommitID(r, found) {
					matches = append(matches, match{first, r.id})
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

// isCommitID spots the one rule that takes any 40 hex digits near its vendor's name for a token.
func isCommitID(r *rule, f finding) bool {
	return r.id == "sourcegraph-access-token" && len(f.secret) == 40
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
