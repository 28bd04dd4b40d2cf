package secrets

import (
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
		m, err := r.compiled()
		if err != nil {
			return nil, err
		}
		if m.path != nil && !m.path.MatchString(path) {
			continue
		}
		for _, lines := range spans {
			if !m.quick.Match(p.lines(lines)) {
				continue
			}
			fragment := detect.Fragment{Raw: string(p.lines(lines)), FilePath: path, StartLine: lines.first} //nolint:staticcheck // Detect takes no other type
			for _, finding := range m.detector.Detect(fragment) {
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
	s.keywords.Walk(p.folded, func(end, _, keyword int64) bool {
		line := p.lineAt(int(end))
		for _, r := range s.byKeyword[keyword] {
			lines := p.whole()
			if !r.wide {
				if lines = (span{line, p.lineAt(int(end) + r.reach)}); !p.adds(lines) {
					continue
				}
			}
			if spans := suspects[r]; len(spans) > 0 && lines.first <= spans[len(spans)-1].last {
				spans[len(spans)-1].last = lines.last
			} else {
				suspects[r] = append(spans, lines)
			}
		}
		return true
	})
	return suspects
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
