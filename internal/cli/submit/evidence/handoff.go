// Package evidence decides what `landbot submit` writes into a handoff and a run file. It does no I/O.
package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"landbot/internal/protocol"
)

// What a new handoff says where the worker has said nothing.
const (
	defaultProfile = "worker"
	defaultSession = "landbot-submit"
)

// Claim is the part of a handoff that submit owns.
type Claim struct {
	Epic    protocol.EpicID
	Branch  string
	Profile string // empty: the handoff's own
	Runs    []string
	Run     Run
}

// Handoff returns a ready handoff that makes the claim, and keeps all else of the old one, which
// may be empty, in its order. It fails if what is kept would have the READY refused.
func Handoff(old []byte, claim Claim) ([]byte, error) {
	doc, err := readDocument(old)
	if err != nil {
		return nil, err
	}
	epic := claim.Epic
	written := protocol.EpicID(doc.text("epic"))
	if written.Is(epic) {
		epic = written
	}
	err = errors.Join(
		set(&doc, "epic", epic),
		set(&doc, "profile", cmp.Or(claim.Profile, doc.text("profile"), defaultProfile)),
		set(&doc, "session", cmp.Or(doc.text("session"), defaultSession)),
		set(&doc, "branch", claim.Branch),
		set(&doc, "status", "ready"),
		set(&doc, "runs", claim.Runs),
		set(&doc, "lane", claim.Run.lane()),
	)
	if err != nil {
		return nil, err
	}
	content, err := doc.encode()
	if err != nil {
		return nil, err
	}
	_, problems := protocol.ParseHandoff(content)
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return content, nil
}

// document is a JSON object that keeps the order of its keys, and values that it does not know.
type document []member

type member struct {
	key   string
	value json.RawMessage
}

func readDocument(content []byte) (document, error) {
	plain, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || len(bytes.TrimSpace(plain)) == 0 {
		return nil, err
	}
	handoff, problems := protocol.ParseHandoff(content)
	if handoff == nil {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	var doc document
	decoder := json.NewDecoder(bytes.NewReader(plain))
	_, err = decoder.Token()
	for err == nil && decoder.More() {
		var m member
		key, keyErr := decoder.Token()
		m.key, _ = key.(string)
		err = errors.Join(keyErr, decoder.Decode(&m.value))
		doc = append(doc, m)
	}
	return doc, err
}

func named(key string) func(member) bool {
	return func(m member) bool { return strings.EqualFold(m.key, key) }
}

// text is empty for a key that is absent or holds no string.
func (d document) text(key string) (text string) {
	at := slices.IndexFunc(d, named(key))
	if at >= 0 {
		_ = json.Unmarshal(d[at].value, &text)
	}
	return text
}

// set replaces every spelling of a key.
func set[T any](d *document, key string, value T) error {
	raw, err := marshal(value)
	at := slices.IndexFunc(*d, named(key))
	if at < 0 {
		at = len(*d)
	}
	*d = slices.Insert(slices.DeleteFunc(*d, named(key)), at, member{key, raw})
	return err
}

func (d document) encode() ([]byte, error) {
	var members [][]byte
	for _, m := range d {
		key, err := marshal(m.key)
		if err != nil {
			return nil, err
		}
		members = append(members, slices.Concat(key, []byte(":"), m.value))
	}
	return marshal(json.RawMessage(slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))))
}

// marshal writes JSON for people to read and diff.
func marshal[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
