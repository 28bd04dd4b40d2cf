package land

import (
	"strings"
	"testing"

	"landbot/internal/checks"
	"landbot/internal/protocol"
)

func TestARequestIsOrderedBehindWhatItNeeds(t *testing.T) {
	// A request is its letter, followed by those that it needs.
	for queue, want := range map[string]string{
		"a b c":        "a b c",
		"a ba c":       "a b c",
		"ac b c d":     "b c a d",
		"ab bc c d":    "c b a d",
		"acd bd c d":   "c d a b",
		"ab b ca":      "b a c",
		"az b":         "a b",
		"ab ba c dd e": "c e a b d",
	} {
		for _, tie := range []checks.Tie{checks.ByAfter, checks.ByDependsOn} {
			var requests []Request
			for word := range strings.FieldsSeq(queue) {
				request := Request{Key: word[:1], Epic: protocol.EpicID(word[:1]), Pull: Pull{Number: int(word[0])}}
				for _, letter := range word[1:] {
					request.Needs.Direct = append(request.Needs.Direct, checks.Need{Epic: protocol.EpicID(letter), Pull: int(letter), Tie: tie})
				}
				requests = append(requests, request)
			}
			var got []string
			for _, request := range ordered(requests) {
				got = append(got, request.Key)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s became %v, want %s", queue, got, want)
			}
		}
	}
}
