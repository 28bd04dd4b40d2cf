package gitea

import (
	"regexp"
	"strings"
)

// isGlob reports whether Gitea takes a rule's name for a pattern.
func isGlob(name string) bool { return strings.ContainsAny(name, `*?\[]{}`) }

// ruleNamed is the name of a rule for a branch or a pattern of the config, where only * is special.
var ruleNamed = strings.NewReplacer(`{`, `\{`, `}`, `\}`, `]`, `\]`).Replace

// typical stands for every branch of a pattern: only another wildcard matches what replaces its own.
var typical = strings.NewReplacer("**", "\x01\x01\x01/\x01\x01\x01", "*", "\x01\x01\x01").Replace

var globToken = regexp.MustCompile(`\\.|\*\*|\[[^\]]+\]|.`)

// ruleMatches is Gitea's reading of a rule's name. Unlike the config's, its ** crosses a slash
// wherever it stands, and a plain name ignores case.
func ruleMatches(name, branch string) bool {
	if !isGlob(name) {
		return strings.EqualFold(name, branch)
	}
	braces := 0
	pattern, err := regexp.Compile("^" + globToken.ReplaceAllStringFunc(name, func(token string) string {
		switch {
		case token == "**":
			return ".*"
		case token == "*":
			return "[^/]*"
		case token == "?":
			return "[^/]"
		case token == "{":
			braces++
			return "(?:"
		case token == "," && braces > 0:
			return "|"
		case token == "}" && braces > 0:
			braces--
			return ")"
		case strings.HasPrefix(token, "["):
			return strings.Replace(token, "[!", "[^", 1)
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	}) + "$")
	if err != nil {
		return name == branch
	}
	return pattern.MatchString(branch)
}

// reachesOwnBranches reports whether a rule, with no wildcard but *, could match below landbot/.
func reachesOwnBranches(name string) bool {
	first, _, deeper := strings.Cut(name, "/")
	if start, _, crosses := strings.Cut(first, "**"); crosses {
		return ruleMatches(start+"*", ownFolder)
	}
	return deeper && isGlob(first) && ruleMatches(first, ownFolder)
}
