// Package words measures texts.
package words

import (
	"fmt"
	"strings"
)

// Language is the one that the rules are written for.
const Language = "en"

// Count says how many words a text has.
func Count(text string) int {
	return len(strings.Fields(text))
}

// Longest is the first of a text's longest words.
func Longest(text string) string {
	longest := ""
	for _, word := range strings.Fields(text) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

// Numbered lists a text's words, from 1.
func Numbered(text string) string {
	list := ""
	for i, word := range strings.Fields(text) {
		list += fmt.Sprintf("%d. %s\n", i+1, word)
	}
	return list
}
