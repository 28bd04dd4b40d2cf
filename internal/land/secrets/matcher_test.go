package secrets

import (
	"fmt"
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	gitleaks "github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"

	"landbot/test/testkit"
)

// forger makes up texts that patterns match.
type forger struct {
	*rand.Rand
	variety int // how many characters of a class it uses, which sets the entropy
}

func (f forger) matching(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return f.spell(parsed)
}

func (f forger) spell(node *syntax.Regexp) (text string) {
	least, most := 1, 1
	switch node.Op {
	case syntax.OpLiteral:
		return string(node.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return f.oneOf([]rune{' ', '~'})
	case syntax.OpCharClass:
		return f.oneOf(node.Rune)
	case syntax.OpAlternate:
		return f.spell(pick(f, node.Sub))
	case syntax.OpQuest:
		least = 0
	case syntax.OpStar:
		least, most = 0, 3
	case syntax.OpPlus:
		most = 20
	case syntax.OpRepeat:
		least, most = node.Min, node.Min+20
		if node.Max >= 0 {
			most = min(most, node.Max)
		}
	}
	for range least + f.IntN(most-least+1) {
		for _, part := range node.Sub {
			text += f.spell(part)
		}
	}
	return text
}

func (f forger) oneOf(ranges []rune) string {
	var characters []rune
	for pair := range slices.Chunk(ranges, 2) {
		for c := pair[0]; c <= min(pair[1], max(pair[0], '~')); c++ { // and the first of each range past ASCII
			characters = append(characters, c)
		}
	}
	return string(pick(f, characters[:min(len(characters), f.variety)]))
}

func pick[T any](f forger, choices []T) (choice T) {
	if len(choices) > 0 {
		choice = choices[f.IntN(len(choices))]
	}
	return choice
}

// file is a text with two would-be credentials, and its name. Either may have what an allowlist asks for.
func (f forger) file(rule ruleSource, forAll allowlistSource) (text, path string) {
	list := pick(f, append([]allowlistSource{forAll}, rule.Allowlists...))
	for range 2 {
		line, allowed := f.matching(rule.Regex), f.matching(pick(f, list.Regexes))
		switch f.IntN(6) {
		case 0:
			line = allowed + " " + line
		case 1:
			line = pick(f, rule.Keywords) + " = " + allowed
		case 2:
			word := strings.ToUpper(pick(f, list.StopWords))
			line = line[:max(0, len(line)-len(word)-2)] + word + line[max(0, len(line)-2):]
		}
		text += pick(f, []string{"", "\n", "a line\r\n", "x = "}) + line + pick(f, []string{"\n", "\r\n", " # gitleaks:allow\n"})
	}
	if rule.Path != "" || f.IntN(2) == 0 {
		return text, "src/" + f.matching(rule.Path)
	}
	return text, f.matching(pick(f, list.Paths))
}

func TestEachRuleFindsJustWhatItFindsInGitleaksDetector(t *testing.T) {
	stock, err := detect.NewDetectorDefaultConfig()
	testkit.Must(t, err)
	all, err := readSource()
	testkit.Must(t, err)
	if len(all.Rules) != len(stock.Config.Rules) {
		t.Fatalf("%d rules, where gitleaks has %d", len(all.Rules), len(stock.Config.Rules))
	}
	for _, source := range all.Rules {
		if source.Regex == "" {
			continue
		}
		rule := stock.Config.Rules[source.ID]
		rule.Keywords = nil // they are the index's business
		theirs := detect.NewDetector(gitleaks.Config{Rules: map[string]gitleaks.Rule{source.ID: rule}, Allowlists: stock.Config.Allowlists})
		theirs.IgnoreGitleaksAllow = true
		ours, err := newMatcher(source, all.Allowlist)
		testkit.Must(t, err)
		random, found := rand.New(rand.NewPCG(1, 0)), 0
		for range 25 + 150*len(source.Allowlists) {
			text, path := forger{random, []int{3, 11, 100, 100}[random.IntN(4)]}.file(source, all.Allowlist)
			if rule.Path != nil && !rule.Path.MatchString(path) {
				continue
			}
			var got, want []string
			for _, f := range ours.find(text, path) {
				got = append(got, fmt.Sprintf("%d: %s", strings.Count(text[:f.start], "\n"), f.secret))
			}
			for _, f := range theirs.Detect(detect.Fragment{Raw: text, FilePath: path}) { //nolint:staticcheck // Detect takes no other type
				want = append(want, fmt.Sprintf("%d: %s", f.StartLine+strings.Count(f.Match[:strings.LastIndex(f.Match, f.Secret)], "\n"), f.Secret))
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s on %q in %q:\ngot  %q\nwant %q", source.ID, text, path, got, want)
			}
			found += len(want)
		}
		if found == 0 {
			t.Errorf("no text held a credential for %s", source.ID)
		}
	}
}
