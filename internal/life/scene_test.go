package life_test

import (
	"crypto/ed25519"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	. "landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/test/lifetest"
)

const epicID protocol.EpicID = "wc-3"

const (
	pullURL = "https://example.com/acme/toy/pull/4"
	cancel  = "EPIC wc-3 CANCEL"
	blocked = "EPIC wc-3 BLOCKED no disk"
	grant   = "EPIC wc-3 GRANT docs/"
	brief   = "EPIC wc-3: branch words, scope src/, grants none"
)

var (
	noon                 = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	shaA, shaB, shaC     = id("a"), id("b"), id("c")
	merge, revert, other = id("1"), id("2"), id("3")

	readyA   = "EPIC wc-3 READY " + string(shaA) + " pending"
	readyB   = "EPIC wc-3 READY " + string(shaB) + " pending"
	approveA = "EPIC wc-3 APPROVE " + string(shaA)
	paused   = "PAUSED wc-3 " + string(shaA)

	author      = Speaker{Account: Account{Login: "ann", ID: 1}, Worker: true}
	colleague   = Speaker{Account: Account{Login: "bob", ID: 2}, Worker: true}
	coordinator = Speaker{Account: Account{Login: "cleo", ID: 3}, Coordinator: true}
	owner       = Speaker{Account: Account{Login: "olga", ID: 4}, Owner: true}
	stranger    = Speaker{Account: Account{Login: "sam", ID: 5}}
	unlisted    = Speaker{Account: author.Account}
	owningSelf  = Speaker{Account: author.Account, Owner: true}
	impostor    = Speaker{Account: Account{Login: "olga", ID: 9}, TookFrom: owner.ID}
	namesake    = Speaker{Account: Account{Login: "ann", ID: 8}, Worker: true}
	ghost       = Speaker{Account: Account{Login: "ghost", ID: Ghost}}

	outOfScope = []checks.Finding{{Check: checks.Scope, Message: "outside"}}
	secret     = []checks.Finding{{Check: checks.Secrets, Message: "a key"}}
	fenced     = []checks.Finding{{Check: checks.Fence, Message: "fenced", Waiting: true}}

	passes   = Outcome{Verdict: checks.Pass, Position: 1, Head: shaA}
	lands    = Outcome{Verdict: checks.Landed, Merge: merge, Head: shaA}
	refusal  = found(outOfScope)
	ownerKey = keyOf(1)
	signing  = Policy{Repo: lifetest.Repo, OwnerKeys: []ssh.PublicKey{keyOf(2).PublicKey(), ownerKey.PublicKey()}}
)

func id(digit string) object.ID { return object.ID(strings.Repeat(digit, 40)) }

func found(findings []checks.Finding) Outcome {
	return Outcome{Verdict: checks.VerdictOf(findings), Findings: findings, Head: shaA}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func keyOf(seed byte) ssh.Signer {
	return must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(slices.Repeat([]byte{seed}, ed25519.SeedSize))))
}

func parse(line string) protocol.Line { return must(protocol.ParseLine(line)) }

// signedBy is the approval of shaA that `landbot approve` would print.
func signedBy(key ssh.Signer, repo string) protocol.Line {
	line := parse(approveA)
	line.Signature = must(record.SignApproval(key, repo, string(epicID), shaA))
	return line
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// scene is the author's pull request 4, and what landbot has stored about it. Each step takes a minute.
type scene struct {
	lifetest.Store
	now      time.Time
	pull     Pull
	pass     Pass
	answered map[string]OwnComment
	landings []Landing
	heard    map[int64]Heard
	texts    int64
}

func newScene() *scene {
	return &scene{
		now: noon, pass: Pass{Branch: "main", Poll: time.Minute}, heard: map[int64]Heard{},
		pull: Pull{
			Number: 4, URL: pullURL, Title: "Count words", Author: author.Login, AuthorID: author.ID,
			Open: true, Base: "main", Branch: "words", Head: shaA,
		},
	}
}

func (s *scene) decide(subject Subject, decide func(*Book)) Changes {
	s.now = s.now.Add(time.Minute)
	return s.Decide(subject, s.now, decide)
}

// write makes a comment that landbot has not heard yet.
func (s *scene) write(by Speaker, body string) Text {
	s.texts++
	s.now = s.now.Add(time.Minute)
	return Text{
		Kind: TextComment, ID: s.texts, Number: s.pull.Number, OnPull: true, Body: body, URL: fmt.Sprint(pullURL, "#", s.texts),
		Author: by.Login, AuthorID: by.ID, Editor: by.Login, EditorID: by.ID, Created: s.now, Updated: s.now,
	}
}

// twist changes the circumstances in which a text is heard.
type twist = func(*Hearing)

func onIssue(h *Hearing)       { h.OnPull, h.Number, h.Pull = false, 2, Pull{} }
func unknownEditor(h *Hearing) { h.Editor = "" }
func unheeded(h *Hearing)      { h.Heeded = false }
func history(h *Hearing)       { h.History = true }
func old(h *Hearing)           { h.History, h.Old = true, true }
func closed(h *Hearing)        { h.Pull.Open = false }

func (s *scene) hear(by Speaker, text Text, twists ...twist) {
	h := Hearing{
		Version: Version{Text: text}, Speaker: by, Heeded: true, Pull: s.pull, Policy: s.pass.Policy,
		Answered: s.answered, Landings: map[string][]Landing{epicID.Key(): s.landings},
	}
	h.Difference = Compare(s.heard[text.ID], h.Version)
	for _, twist := range twists {
		twist(&h)
	}
	s.heard[text.ID] = h.Next
	s.decide(h.Subject(), func(book *Book) { book.Hear(h) })
}

func (s *scene) say(by Speaker, body string, twists ...twist) Text {
	text := s.write(by, body)
	s.hear(by, text, twists...)
	return text
}

// edit gives a text a new body. An empty one deletes it.
func (s *scene) edit(by Speaker, text Text, body string, twists ...twist) {
	text.Body, text.Updated, text.Editor, text.EditorID = body, s.now.Add(time.Second), by.Login, by.ID
	s.hear(by, text, twists...)
}

func (s *scene) last() Request { return s.Requests[len(s.Requests)-1] }
func (s *scene) epic() Epic    { return s.Epic(epicID) }

// settle gives the newest request an outcome.
func (s *scene) settle(outcome Outcome) Changes {
	key := s.last().Key
	return s.decide(Subject{Keys: []string{key}}, func(book *Book) { book.Settle(key, outcome, s.pass) })
}

// judged is a READY of shaA that has had an outcome.
func (s *scene) judged(outcome Outcome) Text {
	text := s.say(author, readyA)
	s.settle(outcome)
	return text
}

func (s *scene) adminCancels() (shas []object.ID) {
	s.decide(Subject{Epics: []protocol.EpicID{epicID}}, func(book *Book) { shas = book.Cancel(epicID, "") })
	return shas
}

// summary is "the requests' states | the epic's state | the log", each oldest first.
func (s *scene) summary() string {
	var words []string
	for _, request := range s.Requests {
		words = append(words, string(request.State))
	}
	words = append(words, "|", string(s.epic().State), "|")
	for _, event := range s.Events {
		words = append(words, string(event.Kind))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// objections lists what the replies and responses hold against their lines.
func (s *scene) objections() (findings []checks.Finding) {
	for _, request := range s.Requests {
		findings = append(findings, request.Findings...)
	}
	for _, response := range s.Responses {
		findings = append(findings, response.Findings...)
	}
	return findings
}

// stories holds, by the rule that each shows, what happens and the summary that follows.
type stories map[string]struct {
	play func(*scene)
	want string
}

func (all stories) run(t *testing.T) {
	t.Helper()
	for rule, story := range all {
		s := newScene()
		story.play(s)
		equal(t, rule, s.summary(), story.want)
	}
}
