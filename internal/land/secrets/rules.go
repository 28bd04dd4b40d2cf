package secrets

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
)

const (
	// genericRule guesses from a variable's name, where the others know a credential's shape.
	genericRule = "generic-api-key"
	// anyName starts the rules of the form `name = value`. It is optional, and most of their cost.
	anyName = `[\w.-]{0,50}?`
	// valueReach is how far after its keyword such a rule's value may start.
	valueReach = 32
	// lookBack covers a keyword and that reach.
	lookBack = 3 * valueReach
)

// wideRules match over several lines, or away from their keyword. The others are tried only on
// the lines that hold one of their keywords.
var wideRules = []string{
	"private-key", "kubernetes-secret-yaml", "curl-auth-header", "curl-auth-user", "nuget-config-password",
	"freemius-secret-key", "airtable-personnal-access-token", "facebook-access-token",
}

// ruleSet is gitleaks' default rules behind one keyword index. gitleaks' own detector walks every
// rule for each text, and runs a rule on all of a text that holds its keyword anywhere: far slower
// than git on thousands of files. So the index picks the rule and the lines, and a matcher judges.
type ruleSet struct {
	keywords  *ahocorasick.Trie
	byKeyword [][]*rule // in the index's numbering
	wide      []*rule
	fileNames []*rule // for which a file is a credential by its name alone
}

// rule compiles its parts at their first use. Most are never used, and together they are slow to make and large.
type rule struct {
	id       string
	keywords [][]byte
	reach    int
	path     *regexp.Regexp        // the files that the rule is for; nil for all
	quick    func() *regexp.Regexp // matches wherever the rule could
	matcher  func() (*matcher, error)
}

func loadRules() (*ruleSet, error) {
	all, err := readSource()
	if err != nil {
		return nil, err
	}
	set := &ruleSet{}
	byKeyword := map[string][]*rule{}
	for _, source := range all.Rules {
		r := &rule{
			id:      source.ID,
			quick:   sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.ReplaceAll(source.Regex, anyName, "")) }),
			matcher: sync.OnceValues(func() (*matcher, error) { return matcherFor(source, all.Allowlist) }),
		}
		if source.Path != "" {
			r.path = regexp.MustCompile(source.Path)
		}
		if strings.Contains(source.Regex, anyName) {
			r.reach = valueReach
		}
		for _, keyword := range source.Keywords {
			r.keywords = append(r.keywords, []byte(strings.ToLower(keyword)))
		}
		switch {
		case source.Regex == "":
			set.fileNames = append(set.fileNames, r)
		case slices.Contains(wideRules, source.ID):
			set.wide = append(set.wide, r)
		default:
			for _, keyword := range r.keywords {
				byKeyword[string(keyword)] = append(byKeyword[string(keyword)], r)
			}
		}
	}
	index := ahocorasick.NewTrieBuilder()
	for _, keyword := range slices.Sorted(maps.Keys(byKeyword)) {
		index.AddString(keyword)
		set.byKeyword = append(set.byKeyword, byKeyword[keyword])
	}
	set.keywords = index.Build()
	return set, nil
}

func matcherFor(rule ruleSource, forAll allowlistSource) (*matcher, error) {
	// gitleaks skips images, binaries, lock files and vendored code by name. That is right for
	// guesses, but would let a file's name carry a real key past the check.
	if rule.ID != genericRule {
		forAll.Paths = nil
	}
	return newMatcher(rule, forAll)
}

func (r *rule) covers(path string) bool { return r.path == nil || r.path.MatchString(path) }
