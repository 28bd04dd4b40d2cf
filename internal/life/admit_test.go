package life_test

import (
	"errors"
	"testing"
	"time"

	"landbot/internal/checks"
	. "landbot/internal/life"
	"landbot/internal/record"
	"landbot/test/lifetest"
)

var errForge = errors.New("502")

// snapshot is about the first request, with everyone in their usual role.
func (s *scene) snapshot() Snapshot {
	speakers := map[Account]Speaker{}
	for _, speaker := range []Speaker{author, colleague, coordinator, owner, stranger} {
		speakers[speaker.Account] = speaker
	}
	return Snapshot{Request: s.Requests[0], Epic: s.epic(), Lines: s.LinesOf(epicID), Pull: Read(s.pull, nil), Speakers: Read(speakers, nil)}
}

func demote(snapshot *Snapshot, speaker Speaker) {
	snapshot.Speakers.Value[speaker.Account] = Speaker{Account: speaker.Account}
}

func TestAdmit(t *testing.T) {
	stopped := Epic{Stopped: true, Returns: 3}
	for rule, row := range map[string]struct {
		change func(*Snapshot)
		want   Admission
	}{
		"a request goes on to git":       {func(*Snapshot) {}, Admission{}},
		"its author is authorised again": {func(s *Snapshot) { demote(s, author) }, Admission{Findings: []checks.Finding{checks.NotAWorker("ann")}}},
		"unless nobody wrote it":         {func(s *Snapshot) { demote(s, author); s.Request.Said.Text = -1 }, Admission{}},
		"unknown roles refuse nobody":    {func(s *Snapshot) { s.Speakers = Read[map[Account]Speaker](nil, errForge) }, Admission{Unknown: errForge}},
		"nor does an unknown pull":       {func(s *Snapshot) { demote(s, author); s.Pull = Read(Pull{}, errForge) }, Admission{Unknown: errForge}},
		"nor an unknown labeler":         {func(s *Snapshot) { s.Labeler.Unknown = errForge }, Admission{Unknown: errForge}},
		"a stopped epic waits":           {func(s *Snapshot) { s.Epic = stopped }, Admission{Findings: []checks.Finding{checks.Stopped(3)}}},
		"an unheard text comes first":    {func(s *Snapshot) { s.Epic, s.Unheard = stopped, noon.Add(-2*time.Minute) }, Admission{Unknown: ErrUnheard}},
		"and holds others up briefly":    {func(s *Snapshot) { s.Unheard = noon.Add(-121 * time.Second) }, Admission{Unknown: ErrUnheard, Overdue: true}},
	} {
		s := newScene()
		s.say(author, readyA)
		snapshot := s.snapshot()
		row.change(&snapshot)
		row.want.Place = noon
		equal(t, rule, Admit(snapshot, Policy{MaxReturns: 3}, noon), row.want)
	}
}

func TestAStoppedEpicGoesOnOnceTheLimitIsLifted(t *testing.T) {
	s := newScene()
	s.say(author, readyA)
	s.Epics[0].Stopped = true
	equal(t, "findings", Admit(s.snapshot(), Policy{}, noon).Findings, nil)
}

func TestOnlyALeadsLabelIsWorthAnHour(t *testing.T) {
	s := newScene()
	s.judged(passes)
	for labeler, early := range map[Speaker]time.Duration{{}: 0, author: 0, coordinator: time.Hour, owner: time.Hour} {
		snapshot := s.snapshot()
		snapshot.Labeler.Value = labeler
		equal(t, "labelled by "+labeler.Login, Admit(snapshot, Policy{}, s.now.Add(Lag)).Place, s.now.Add(-early))
	}
}

func TestLinesAreAuthorisedAgain(t *testing.T) {
	signed := signedBy(ownerKey, lifetest.Repo)
	approved := &record.Approval{By: "olga", URL: pullURL + "#3"}
	for rule, row := range map[string]struct {
		change   func(*Snapshot)
		policy   Policy
		briefs   int
		approval *record.Approval
	}{
		"as they were heard":               {func(*Snapshot) {}, Policy{}, 1, approved},
		"the approver is an owner no more": {func(s *Snapshot) { demote(s, owner) }, Policy{}, 1, nil},
		"the coordinator leads no more":    {func(s *Snapshot) { demote(s, coordinator) }, Policy{}, 0, approved},
		"the approval is of another sha":   {func(s *Snapshot) { s.Request.SHA = shaB }, Policy{}, 1, nil},
		"the work is the approver's own":   {func(s *Snapshot) { s.Pull.Value.AuthorID = owner.ID }, Policy{}, 1, nil},
		"owner_keys was set since":         {func(s *Snapshot) { s.Pull.Value.AuthorID = coordinator.ID }, signing, 0, nil},
		"a signature needs no role": {
			func(s *Snapshot) { demote(s, owner); s.Lines[1].Line = signed }, signing, 1,
			&record.Approval{By: "olga", URL: approved.URL, Signature: signed.Signature},
		},
	} {
		s := newScene()
		s.say(author, readyA)
		s.say(coordinator, grant, onIssue)
		s.say(owner, approveA, onIssue)
		snapshot := s.snapshot()
		row.change(&snapshot)
		admission := Admit(snapshot, row.policy, s.now)
		equal(t, rule+": briefs", len(admission.Briefs), row.briefs)
		equal(t, rule+": the approval", admission.Approval, row.approval)
	}
}

func TestAnOwnersPauseOfAShaIsNoApproval(t *testing.T) {
	s := newScene()
	s.say(owner, paused)
	s.say(author, readyA)
	equal(t, "the approval", Admit(s.snapshot(), Policy{}, s.now).Approval, nil)
}

func TestOnlyTheRolesThatMatterAreLookedUp(t *testing.T) {
	s := newScene()
	s.say(coordinator, cancel)
	s.say(author, readyA)
	s.say(owner, grant)
	s.say(owner, approveA)
	equal(t, "voices", s.snapshot().Voices(), []Account{author.Account, owner.Account})
}
