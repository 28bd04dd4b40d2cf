package ci

import (
	"slices"
	"strings"

	"landbot/internal/lazy"
)

// PassedOver reports whether a check is missing though others have come and ended.
func (r Result) PassedOver() bool {
	return len(r.Seen) > 0 && !slices.ContainsFunc(r.Seen, func(check Check) bool { return check.State.Underway() })
}

// Misnamed reports whether a check that was passed over seems to have run under another spelling.
func (r Result) Misnamed() bool {
	return r.PassedOver() && slices.ContainsFunc(r.Seen, func(check Check) bool {
		return check.Name != r.Name && check.Job != r.Name && alike(check.Name, r.Name)
	})
}

// alike lets two names differ in case, punctuation and what follows in brackets, and lets one lack
// the workflow's name: forges show a job with it, and only some report it so.
func alike(a, b string) bool {
	wholeA, jobA := bare(a)
	wholeB, jobB := bare(b)
	return wholeA != "" && wholeB != "" && (wholeA == wholeB || wholeA == jobB || jobA == wholeB)
}

var noLetters = lazy.Regexp(`[^\pL\pN]+`)

func bare(name string) (whole, job string) {
	name, _, _ = strings.Cut(strings.ToLower(name), " (")
	return noLetters().ReplaceAllString(name, ""), noLetters().ReplaceAllString(name[strings.LastIndex(name, "/")+1:], "")
}
