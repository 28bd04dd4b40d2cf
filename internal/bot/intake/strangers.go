package intake

import (
	"strings"
	"time"
)

// StrangerReplies is how many lines by people without a role a repository answers in an hour.
const StrangerReplies = 10

// allowance bounds what people without a role can make landbot do: each is answered once an hour
// on a pull request or issue, and all together StrangerReplies times.
type allowance struct {
	since time.Time
	used  map[allowanceKey]bool
}

type allowanceKey struct {
	number int
	login  string
}

func (a *allowance) allows(now time.Time, number int, login string) bool {
	if now.Sub(a.since) > time.Hour {
		a.since, a.used = now, map[allowanceKey]bool{}
	}
	key := allowanceKey{number, strings.ToLower(login)}
	if a.used[key] || len(a.used) >= StrangerReplies {
		return false
	}
	a.used[key] = true
	return true
}
