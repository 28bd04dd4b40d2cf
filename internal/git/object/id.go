// Package object holds git's values: ids, commits and changed paths. It does no I/O.
package object

import "strings"

// ID is a full object name in lower case: 40 digits in a SHA-1 repository, 64 under SHA-256.
// The empty ID means "none".
type ID string

// ParseID accepts a full object name in any letter case.
func ParseID(text string) (ID, bool) {
	if len(text) != 40 && len(text) != 64 {
		return "", false
	}
	text = strings.ToLower(text)
	if strings.Trim(text, "0123456789abcdef") != "" {
		return "", false
	}
	return ID(text), true
}

// Short abbreviates the id for people.
func (id ID) Short() string { return string(id[:min(len(id), 7)]) }

// IsZero reports whether the id is empty or git's all-zero placeholder.
func (id ID) IsZero() bool { return strings.Trim(string(id), "0") == "" }

// IsSHA256 reports whether the id comes from a SHA-256 repository.
func (id ID) IsSHA256() bool { return len(id) == 64 }
