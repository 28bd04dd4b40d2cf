// Package stem takes endings off words.
package stem

import "strings"

// Of is the word without its plural ending.
func Of(word string) string {
	return strings.TrimSuffix(word, "s")
}
