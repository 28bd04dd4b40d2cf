package secrets

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/rs/zerolog"
	"github.com/spf13/viper"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/logging"
)

const (
	// genericRule guesses from a variable's name, where the others know a credential's shape.
	genericRule = "generic-api-key"
	// anyName starts the rules of the form `name = value`. It is optional, and most of their cost.
	anyName = `[\w.-]{0,50}?`
	// valueReach is how far after its keyword such a rule's value may start.
	valueReach = 32
)

// wideRules match over several lines, or away from their keyword. The others are tried only on
// the lines that hold one of their keywords.
var wideRules = []string{
	"private-key", "kubernetes-secret-yaml", "curl-auth-header", "curl-auth-user", "nuget-config-password",
	"freemius-secret-key", "airtable-personnal-access-token", "facebook-access-token",
}

// ruleSet is gitleaks' default rules behind one keyword index. gitleaks' own detector walks every
// rule for each text, and runs a rule on all of a text that holds its keyword anywhere: far slower
// than git on thousands of files. So the index picks the rule and the lines, and gitleaks judges.
type ruleSet struct {
	keywords  *ahocorasick.Trie
	byKeyword [][]*rule // in the index's numbering
	fileNames map[string]*regexp.Regexp
}

type rule struct {
	id    string
	wide  bool
	reach int
	// compiled waits for the rule's first use. Most are never used, and together they are large.
	compiled func() (matcher, error)
}

type matcher struct {
	path     *regexp.Regexp // the files that the rule is for; nil for all
	quick    *regexp.Regexp // matches wherever the rule could
	detector *detect.Detector
}

var defaultRules = sync.OnceValues(func() (*ruleSet, error) {
	logging.Logger = zerolog.Nop()
	var all gitleaks.ViperConfig
	parser := viper.New()
	parser.SetConfigType("toml")
	err := parser.ReadConfig(strings.NewReader(gitleaks.DefaultConfig))
	if err == nil {
		err = parser.Unmarshal(&all)
	}
	if err != nil {
		return nil, fmt.Errorf("gitleaks rules: %w", err)
	}
	set := &ruleSet{fileNames: map[string]*regexp.Regexp{}}
	byKeyword := map[string][]*rule{}
	for i, source := range all.Rules {
		if source.Regex == "" {
			set.fileNames[source.ID] = regexp.MustCompile(source.Path)
			continue
		}
		r := &rule{id: source.ID, wide: slices.Contains(wideRules, source.ID)}
		r.compiled = sync.OnceValues(func() (matcher, error) { return compile(all, i) })
		if strings.Contains(source.Regex, anyName) {
			r.reach = valueReach
		}
		for _, keyword := range source.Keywords {
			keyword = strings.ToLower(keyword)
			byKeyword[keyword] = append(byKeyword[keyword], r)
		}
	}
	index := ahocorasick.NewTrieBuilder()
	for _, keyword := range slices.Sorted(maps.Keys(byKeyword)) {
		index.AddString(keyword)
		set.byKeyword = append(set.byKeyword, byKeyword[keyword])
	}
	set.keywords = index.Build()
	return set, nil
})

// compile makes a detector for rule i alone.
func compile(config gitleaks.ViperConfig, i int) (matcher, error) {
	source := config.Rules[i]
	source.Keywords = nil // the index has seen one
	config.Rules = append(config.Rules[:0:0], source)
	// gitleaks skips images, binaries, lock files and vendored code by name. That is right for
	// guesses, but would let a file's name carry a real key past the check.
	if source.ID != genericRule && config.AllowList != nil {
		allowed := *config.AllowList
		allowed.Paths = nil
		config.AllowList = &allowed
	}
	translated, err := config.Translate()
	if err != nil {
		return matcher{}, fmt.Errorf("gitleaks rule %s: %w", source.ID, err)
	}
	m := matcher{path: translated.Rules[source.ID].Path, detector: detect.NewDetector(translated)}
	m.detector.IgnoreGitleaksAllow = true
	m.quick, err = regexp.Compile(strings.ReplaceAll(source.Regex, anyName, ""))
	return m, err
}

// byName lists the rules for which a file is a credential by its name alone.
func (s *ruleSet) byName(path string) []string {
	var ids []string
	for id, name := range s.fileNames {
		if name.MatchString(path) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
