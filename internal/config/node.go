package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// maxValues bounds the values read from one file, since aliases can multiply a small file.
const maxValues = 200_000

// reader walks the file's nodes and gathers every problem, so that one run reports them all.
type reader struct {
	path        string // as the user gave it
	dir         string // absolute
	getenv      func(string) string
	problems    []problem
	secretFiles []string
	values      int
}

type problem struct {
	line    int
	message string
}

// value is a place in the file. Where the key is absent, node is nil and line is its section's.
// Reading a value as the wrong type notes a problem and gives the default.
type value struct {
	r    *reader
	name string
	line int
	node *yaml.Node
}

func (r *reader) value(name string, line int, node *yaml.Node) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	r.values++
	if r.values > maxValues {
		node = nil
	}
	return value{r: r, name: name, line: line, node: node}
}

func (v value) fail(format string, args ...any) {
	v.r.problems = append(v.r.problems, problem{v.line, strings.TrimPrefix(v.name+": ", ": ") + fmt.Sprintf(format, args...)})
}

// written reports whether the key is there, even with nothing after it.
func (v value) written() bool { return v.node != nil }

func (v value) present() bool { return v.written() && v.node.ShortTag() != "!!null" }

func (v value) required() value {
	if !v.present() {
		v.fail("is required")
	}
	return v
}

// scalar returns the value as typed, so that a login or token of digits keeps its zeros.
func (v value) scalar() (string, bool) {
	switch {
	case !v.present():
		return "", false
	case v.node.Kind != yaml.ScalarNode:
		v.fail("must be a single value; put it in quotes if it starts with [ or {")
		return "", false
	case !strings.HasPrefix(v.node.ShortTag(), "!!"):
		v.fail("starts with !, which YAML reads as a tag; put it in quotes")
		return "", false
	}
	return v.node.Value, true
}

func (v value) text(fallback string) string {
	text, ok := v.scalar()
	text = strings.TrimSpace(text)
	if ok && text == "" {
		v.fail("is empty")
	}
	if text == "" {
		return fallback
	}
	return text
}

func (v value) matching(pattern *regexp.Regexp, expected string) string {
	text := v.text("")
	if text != "" && !pattern.MatchString(text) {
		v.fail("must be %s", expected)
		return ""
	}
	return text
}

// oneOf returns "" if the key is absent.
func (v value) oneOf(choices ...string) string {
	text := strings.ToLower(v.text(""))
	if text != "" && !slices.Contains(choices, text) {
		v.fail("must be %s", strings.Join(choices, " or "))
		return ""
	}
	return text
}

func (v value) flag(fallback bool) bool {
	switch strings.ToLower(v.text("")) {
	case "":
		return fallback
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	v.fail("must be true or false")
	return fallback
}

func (v value) number(fallback, least, most int64) int64 {
	number, err := strconv.ParseInt(v.text(strconv.FormatInt(fallback, 10)), 10, 64)
	if v.present() && (err != nil || number < least || number > most) {
		v.fail("must be a whole number from %d to %d", least, most)
		return fallback
	}
	return number
}

// duration accepts zero only where it is the default, and means "off".
func (v value) duration(fallback time.Duration) time.Duration {
	duration, err := time.ParseDuration(strings.ReplaceAll(v.text(fallback.String()), " ", ""))
	if err != nil || duration < 0 || duration == 0 && fallback != 0 {
		v.fail("must be a positive duration with its unit, such as 30s, 10m or 2h")
		return fallback
	}
	return duration
}

// file returns an absolute path; a relative one starts at the config's folder.
func (v value) file(fallback string) string {
	path := v.text(fallback)
	if rest, ok := strings.CutPrefix(path, "~/"); ok && v.r.getenv("HOME") != "" {
		path = filepath.Join(v.r.getenv("HOME"), rest)
	}
	switch {
	case path == "":
		return ""
	case strings.Contains(path, "${"):
		v.fail("is a path, and only secrets may use ${NAME}")
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(v.r.dir, path)
}

// each reads a list. A single item needs no brackets.
func each[T any](v value, read func(value) T) []T {
	if !v.present() {
		return nil
	}
	if v.node.Kind != yaml.SequenceNode {
		return []T{read(v)}
	}
	var items []T
	for i, node := range v.node.Content {
		item := v.r.value(fmt.Sprintf("%s[%d]", v.name, i), node.Line, node)
		if v.r.values > maxValues {
			break
		} else if item.present() {
			items = append(items, read(item))
		} else {
			item.fail("is empty")
		}
	}
	return items
}
