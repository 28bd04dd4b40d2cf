package record

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"landbot/internal/git/object"
)

// ErrNoRecord means that a commit does not even claim to be a landing.
var ErrNoRecord = errors.New("it has no landing record")

// Parse reads the record in a commit message's last paragraph. It proves nothing: see Trust.Verify.
// Unknown trailers and keys are passed over, so that a later release can add some.
func Parse(message string) (Record, error) {
	t := readTrailers(message)
	if !t.has("Version") && !t.has("Kind") {
		return Record{}, ErrNoRecord
	}
	if got := t.text("Version"); got != version {
		return Record{}, fmt.Errorf("its landing record has version %.20q, and this landbot reads only version %s", got, version)
	}
	run, tested := t.pairs("Run"), t.pairs("Tested")
	r := Record{
		Kind: Kind(t.word("Kind")), Repo: t.word("Repo"), Branch: t.word("Branch"),
		Epic: t.word("Epic"), Ready: t.id("Ready"), Pull: t.text("Pull"), By: t.word("By"), Policy: t.word("Policy"),
		Run:     Run{ID: run.word("id"), Head: run.id("head")},
		Tested:  Tested{By: tested.word("by"), Candidate: tested.id("candidate"), Behind: tested.count("behind")},
		Cleared: t.words("Cleared"), After: t.words("After"), Resolved: t.words("Resolved"),
		Request: t.word("Request"), Brief: t.word("Brief"),
		Reverts: t.id("Reverts"), Restores: t.id("Restores"), Reason: t.text("Reason"),
	}
	if t.has("Proof") {
		r.Proof = readProof(t.pairs("Proof"))
	}
	if t.has("Approval") {
		approval := t.pairs("Approval")
		r.Approval = &Approval{By: approval.word("by"), URL: approval.text("url"), Signature: approval.word("sig")}
	}
	for _, name := range []string{"Kind", "Repo", "Branch"} {
		if t.text(name) == "" {
			t.fail(name, "is missing")
		}
	}
	switch r.Kind {
	case Epic, Revert, Regenerate, Override:
	default:
		t.fail("Kind", "is not epic, revert, regenerate or override")
	}
	if *t.fault != nil {
		return Record{}, *t.fault
	}
	return r, nil
}

// fields are named values: the trailers, or the key=value pairs within one. Names ignore case,
// as git's do. A name may repeat only if it is never read.
type fields struct {
	label  string
	values map[string][]string
	fault  *error // the first one, shared with nested fields
}

func readTrailers(message string) fields {
	t := fields{label: trailerPrefix, values: map[string][]string{}, fault: new(error)}
	_, paragraph, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n")), "\n\n")
	if gap := strings.LastIndex(paragraph, "\n\n"); gap >= 0 {
		paragraph = paragraph[gap+2:]
	}
	for line := range strings.Lines(paragraph) {
		name, value, found := strings.Cut(line, ":")
		if name, ours := strings.CutPrefix(strings.ToLower(name), strings.ToLower(trailerPrefix)); found && ours {
			t.values[name] = append(t.values[name], strings.TrimSpace(value))
		}
	}
	return t
}

func (f fields) fail(name, fault string) {
	if *f.fault == nil {
		*f.fault = fmt.Errorf("its landing record is malformed: %s%s %s", f.label, name, fault)
	}
}

func (f fields) has(name string) bool { return len(f.values[strings.ToLower(name)]) > 0 }

func (f fields) text(name string) string {
	values := f.values[strings.ToLower(name)]
	if len(values) == 0 {
		return ""
	}
	if len(values) > 1 {
		f.fail(name, "appears more than once")
	}
	return values[0]
}

func (f fields) word(name string) string { return f.decode(name, f.text(name)) }

func (f fields) words(name string) (words []string) {
	for encoded := range strings.FieldsSeq(f.text(name)) {
		words = append(words, f.decode(name, encoded))
	}
	return words
}

func (f fields) decode(name, encoded string) string {
	value, err := url.PathUnescape(encoded)
	if err != nil {
		f.fail(name, "has a broken % escape")
	}
	return value
}

func (f fields) id(name string) object.ID {
	id, ok := object.ParseID(f.text(name))
	if !ok && f.has(name) {
		f.fail(name, "is not a full sha")
	}
	return id
}

func (f fields) count(name string) int {
	n, err := strconv.Atoi(f.text(name))
	if err != nil && f.has(name) {
		f.fail(name, "is not a number")
	}
	return n
}

func (f fields) pairs(name string) fields {
	nested := fields{label: f.label + name + " ", values: map[string][]string{}, fault: f.fault}
	for pair := range strings.FieldsSeq(f.text(name)) {
		key, value, _ := strings.Cut(pair, "=")
		nested.values[key] = append(nested.values[key], value)
	}
	return nested
}
