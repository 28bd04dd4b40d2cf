package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"landbot/internal/git/object"
)

const maxProblems = 100

// value is a place in a JSON document. Reading it as the wrong type notes a problem and gives the
// zero value, so that one pass finds every problem. raw is nil where a key is absent.
type value struct {
	path     string
	raw      json.RawMessage
	problems *[]string
}

// record is a JSON object. It looks at every key, since decoding into a struct or a map would
// silently pick one of two that clash, and another reader might pick the other.
type record struct {
	value
	object []byte // nil unless the value is one
}

// readDocument checks a file's size and syntax, and returns its top object.
func readDocument(data []byte, limit int) (record, error) {
	if len(data) > limit {
		return record{}, fmt.Errorf("the file is larger than %d MiB", limit>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return record{}, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return record{}, errors.New("the file is empty; a JSON object must begin at line 1")
	}
	var raw json.RawMessage
	err = json.Unmarshal(data, &raw)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := data[:max(syntax.Offset-1, 0)]
		column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
		return record{}, fmt.Errorf("not valid JSON at line %d, column %d: %w", 1+bytes.Count(before, []byte("\n")), column, err)
	} else if err != nil {
		return record{}, err
	}
	if raw[0] != '{' {
		return record{}, errors.New("the file must hold one JSON object")
	}
	top, _ := value{raw: raw, problems: new([]string)}.record()
	return top, nil
}

func (v value) fail(format string, args ...any) {
	switch count := len(*v.problems); {
	case count < maxProblems:
		*v.problems = append(*v.problems, v.path+" "+fmt.Sprintf(format, args...))
	case count == maxProblems:
		*v.problems = append(*v.problems, "further problems are not listed")
	}
}

func (v value) present() bool { return v.raw != nil }

// nullable makes null the same as absent.
func (v value) nullable() value {
	if string(v.raw) == "null" {
		v.raw = nil
	}
	return v
}

func decode[T any](v value, kind string) (decoded T, ok bool) {
	if !v.present() {
		return decoded, false
	}
	if string(v.raw) == "null" || json.Unmarshal(v.raw, &decoded) != nil {
		v.fail("must be %s", kind)
		return decoded, false
	}
	return decoded, true
}

func (v value) record() (record, bool) {
	r := record{value: v}
	if !v.present() {
		return r, false
	}
	if v.raw[0] != '{' {
		v.fail("must be an object")
		return r, false
	}
	r.object = v.raw
	return r, true
}

func (r record) optional(key string) value {
	v := value{path: strings.TrimPrefix(r.path+"."+key, "."), problems: r.problems}
	for spelled, raw := range members(r.object) {
		switch {
		case string(spelled) == key && v.present():
			v.fail("is given more than once")
		case string(spelled) == key:
			v.raw = raw
		case bytes.EqualFold(spelled, []byte(key)):
			v.fail("is spelled %q; write the key once, in lower case", spelled)
		}
	}
	return v
}

func (r record) required(key string) value {
	v := r.optional(key)
	if !v.present() {
		v.fail("is missing")
	}
	return v
}

func each[T any](v value, read func(value) T) []T {
	if v.present() && v.raw[0] != '[' {
		v.fail("must be an array")
		return nil
	}
	var items []T
	for raw := range parts(v.raw) {
		if len(*v.problems) > maxProblems {
			break
		}
		items = append(items, read(value{path: fmt.Sprintf("%s[%d]", v.path, len(items)), raw: raw, problems: v.problems}))
	}
	return items
}

func eachRecord[T any](v value, read func(record) T) []T {
	return each(v, func(item value) (zero T) {
		if r, ok := item.record(); ok {
			return read(r)
		}
		return zero
	})
}

// textThat reads a string, and gives "" unless it is valid.
func (v value) textThat(valid func(string) bool, expected string) string {
	text, ok := decode[string](v, "a string")
	if ok && !valid(text) {
		v.fail("is %s, but must be %s", excerpt(text), expected)
		return ""
	}
	return text
}

func (v value) text() string {
	text, _ := decode[string](v, "a string")
	return text
}

func (v value) filledText() string {
	return v.textThat(func(text string) bool { return text != "" }, "filled in")
}

func (v value) matching(pattern *regexp.Regexp, expected string) string {
	return v.textThat(pattern.MatchString, expected)
}

func (v value) oneOf(choices ...string) string {
	return v.textThat(func(text string) bool { return slices.Contains(choices, text) }, "one of "+strings.Join(choices, ", "))
}

func (v value) epic() EpicID {
	return EpicID(v.textThat(func(text string) bool { _, ok := ParseEpicID(text); return ok }, "an id such as wc-3 or wc-3.1"))
}

func (v value) sha() object.ID {
	id, _ := object.ParseID(v.textThat(func(text string) bool { _, ok := object.ParseID(text); return ok }, "a full sha of 40 (or 64) digits"))
	return id
}
