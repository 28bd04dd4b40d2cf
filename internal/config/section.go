package config

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// section is a mapping. The keys that were asked of it are the valid ones.
type section struct {
	value
	keys    []string
	entries map[string]value
	asked   []string
	broken  bool // not a mapping, which has been reported
}

func (v value) section() *section {
	s := &section{value: v, entries: map[string]value{}}
	if v.present() {
		s.collect(v.node, 0)
	}
	return s
}

// collect takes a mapping's own keys, then those that it merges in with <<.
func (s *section) collect(mapping *yaml.Node, depth int) {
	const mostMerges = 10
	if mapping.Kind != yaml.MappingNode || depth > mostMerges {
		s.fail("must hold keys and values, as in key: value")
		s.broken = true
		return
	}
	var merged []*yaml.Node
	firstLine := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0].Value
		entry := s.r.value(s.child(key), pair[0].Line, pair[1])
		if line, repeated := firstLine[key]; repeated {
			entry.fail("duplicate key; it is already set on line %d", line)
			continue
		}
		firstLine[key] = entry.line
		if _, taken := s.entries[key]; key == "<<" {
			merged = each(entry, func(v value) *yaml.Node { return v.node })
		} else if !taken {
			s.keys, s.entries[key] = append(s.keys, key), entry
		}
		if s.r.values > maxValues {
			return
		}
	}
	for _, node := range merged {
		if !s.broken {
			s.collect(node, depth+1)
		}
	}
}

// A slip such as {token:abc} makes a key of a secret, so only what looks like a key is shown.
var showableKey = regexp.MustCompile(`^[A-Za-z_<-]{0,32}[0-9]{0,2}$`)

func (s *section) child(key string) string {
	if name, _, cut := strings.Cut(strings.ReplaceAll(key, "=", ":"), ":"); !showableKey.MatchString(name) {
		key = "…"
	} else if cut {
		key = name + "…"
	}
	return strings.TrimPrefix(s.name+"."+key, ".")
}

func (s *section) get(key string) value {
	s.asked = append(s.asked, key)
	if entry, ok := s.entries[key]; ok {
		return entry
	}
	absent := value{r: s.r, name: s.child(key), line: s.line}
	if s.broken {
		absent.r = &reader{dir: s.r.dir, getenv: s.r.getenv} // its missing keys are no news
	}
	return absent
}

// forbid reports each of the keys that is set.
func (s *section) forbid(why string, keys ...string) {
	for _, key := range keys {
		if v := s.get(key); v.written() && (v.node.Kind != yaml.SequenceNode || len(v.node.Content) > 0) {
			v.fail("%s", why)
		}
	}
}

// finish reports the keys that nothing asked for.
func (s *section) finish() {
	for _, key := range s.keys {
		if !slices.Contains(s.asked, key) {
			s.entries[key].fail("unknown key; the nearest valid key is %s", nearest(key, s.asked))
		}
	}
}

func nearest(word string, choices []string) string {
	word = strings.ToLower(word[:min(len(word), 64)])
	score := func(choice string) int {
		if len(word) > 3 && (strings.Contains(choice, word) || strings.Contains(word, choice)) {
			return min(editDistance(word, choice), 2)
		}
		return editDistance(word, choice)
	}
	return slices.MinFunc(choices, func(a, b string) int { return score(a) - score(b) })
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
