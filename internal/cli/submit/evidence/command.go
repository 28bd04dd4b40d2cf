package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	omitted = "…"
	// shortestSecret keeps values such as "1" and "test" in the environment from hiding every word.
	shortestSecret = 8
)

var (
	programName = regexp.MustCompile(`^[\w.+-]+$`)
	subcommand  = regexp.MustCompile(`^[a-z]{1,12}(?:[:-][a-z]{1,12})?$`)
	bareFlag    = regexp.MustCompile(`^(?:-[a-zA-Z]{1,5}|--|--[a-z]+(?:-[a-z]+)*)$`)
)

// Shown is a command as evidence may hold it. No scanner knows every secret, so a word stays only
// if it is plainly none: the program, up to two subcommands, a flag's name, or a path that exists.
func Shown(command, environment []string, exists func(path string) bool) string {
	inEnvironment := func(word string) bool {
		return slices.ContainsFunc(environment, func(variable string) bool {
			_, value, _ := strings.Cut(variable, "=")
			return len(value) >= shortestSecret && strings.Contains(word, value)
		})
	}
	var words []string
	leading := true
	for i, word := range command {
		flag, _, hasValue := strings.Cut(word, "=")
		leading = leading && (i == 0 || i <= 2 && subcommand.MatchString(word))
		switch {
		case exists(strings.TrimSuffix(word, "/...")):
		case i == 0 && programName.MatchString(path.Base(word)) && !hasValue:
			word = path.Base(word)
		case hasValue && bareFlag.MatchString(flag):
			word = flag + "=" + omitted
		case inEnvironment(word), i == 0, !leading && !bareFlag.MatchString(word):
			word = omitted
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
