package life_test

import (
	"testing"
	"time"

	"landbot/internal/checks"
	"landbot/internal/git/object"
	. "landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/record"
)

// byCommand is a merge of shaA that `landbot land` has just made.
func (s *scene) byCommand() Sighting {
	landing := Landing{Epic: epicID, Ready: shaA, Merge: merge, Time: s.now.Add(time.Second)}
	return Sighting{Landing: landing, Branch: "main", Policy: s.pass.Policy, By: "ann", Arrived: true}
}

// arrival is the merge of the first request, whether or not the store has that.
func (s *scene) arrival() Sighting {
	sighting := s.byCommand()
	sighting.Request, sighting.Pull = LineKey(Text{Kind: TextComment, ID: 1, Number: 4}, parse(readyA)), pullURL
	return sighting
}

// override is a merge of shaC that brings every request's sha in.
func (s *scene) override() Sighting {
	sighting := s.byCommand()
	sighting.Epic, sighting.Ready = "", shaC
	for _, request := range s.Requests {
		sighting.Brings = append(sighting.Brings, request.Key)
	}
	return sighting
}

func restored(s Sighting) Sighting {
	s.Arrived, s.Turns, s.Turned, s.TurnedTime = false, true, other, s.Time.Add(time.Second)
	return s
}

func reverted(s Sighting) Sighting {
	s = restored(s)
	s.Turned, s.Revert = revert, Revert{Commit: revert}
	return s
}

// twice makes a decision again, as after a crash, and panics if that changes anything.
func (s *scene) twice(subject Subject, decide func(*Book)) {
	s.decide(subject, decide)
	again := s.decide(subject, decide)
	if len(again.Requests)+len(again.Epics)+len(again.Events) > 0 {
		panic("the same news changed something the second time: " + s.summary())
	}
}

func (s *scene) follow(sightings ...Sighting) {
	for _, sighting := range sightings {
		s.twice(sighting.Subject(), func(book *Book) { book.Follow(sighting) })
	}
}

func (s *scene) drop(merge object.ID) {
	s.twice(Subject{Epics: []protocol.EpicID{epicID}}, func(book *Book) { book.Drop("main", merge, other) })
}

func TestARequestFollowsItsMerge(t *testing.T) {
	landed := func(then func(*scene)) func(*scene) { return func(s *scene) { s.judged(lands); then(s) } }
	stories{
		"after a crash":         {func(s *scene) { s.judged(passes); s.follow(s.arrival()) }, "landed | landed | ready queued landed"},
		"after a lost database": {func(s *scene) { s.follow(s.arrival()) }, "landed | landed | landed"},
		"whose READY is heard again": {
			func(s *scene) { s.follow(s.arrival()); s.say(author, readyA) }, "landed | landed | landed",
		},
		"after a late cancel": {
			func(s *scene) { s.say(author, readyA); s.adminCancels(); s.follow(s.arrival()) }, "landed | landed | ready withdrawn landed",
		},
		"landbot's own push is no news": {landed(func(s *scene) { s.follow(s.arrival()) }), "landed | landed | ready landed"},
		"a revert":                      {landed(func(s *scene) { s.follow(reverted(s.arrival())) }), "reverted | reverted | ready landed reverted"},
		"a restore": {
			landed(func(s *scene) { s.follow(reverted(s.arrival()), restored(s.arrival())) }), "landed | landed | ready landed reverted landed",
		},
		"a rewind": {landed(func(s *scene) { s.drop(merge) }), "reverted | dropped | ready landed dropped"},
		"a rewind after a revert": {
			landed(func(s *scene) { s.follow(reverted(s.arrival())); s.drop(merge) }), "reverted | dropped | ready landed reverted dropped",
		},
		"a rewind of other work":  {landed(func(s *scene) { s.drop(revert) }), "landed | landed | ready landed"},
		"a rewind that is undone": {landed(func(s *scene) { s.drop(merge); s.follow(s.arrival()) }), "landed | landed | ready landed dropped landed"},
		"a revert on another branch": {
			landed(func(s *scene) { there := reverted(s.arrival()); there.Branch = "stable"; s.follow(there) }), "landed | landed | ready landed",
		},
		"an epic that has gone on is let be": {
			landed(func(s *scene) { s.say(author, readyB); s.follow(reverted(s.arrival())) }), "reverted new | queued | ready landed ready reverted",
		},
		"also when it asks for the same sha again": {
			landed(func(s *scene) { s.say(author, readyA); s.follow(reverted(s.arrival())) }), "reverted new | queued | ready landed ready reverted",
		},
		"a second revert, after a restore that was not seen": {
			landed(func(s *scene) {
				again := reverted(s.arrival())
				again.Turned = other
				s.follow(reverted(s.arrival()), again)
			}),
			"reverted | reverted | ready landed reverted reverted",
		},
		"a READY that found the work there shares its fate": {
			landed(func(s *scene) { s.judged(foundThere); s.follow(reverted(s.arrival())) }),
			"reverted reverted | reverted | ready landed ready landed reverted reverted",
		},
	}.run(t)
}

func TestLandingsWithoutARequest(t *testing.T) {
	landed := func(then func(*scene)) func(*scene) { return func(s *scene) { s.follow(s.byCommand()); then(s) } }
	changed := func(sighting Sighting, change func(*Sighting)) Sighting { change(&sighting); return sighting }
	reviewed := func(s *scene) Sighting {
		return changed(reverted(s.byCommand()), func(s *Sighting) { s.Turns = false })
	}
	stories{
		"`land` lands its epic":            {landed(func(*scene) {}), "| landed | landed"},
		"also when it names a pull":        {func(s *scene) { s.follow(changed(s.arrival(), func(s *Sighting) { s.Request = "" })) }, "| landed | landed"},
		"its revert":                       {landed(func(s *scene) { s.follow(reverted(s.byCommand())) }), "| reverted | landed reverted"},
		"its restore":                      {landed(func(s *scene) { s.follow(reverted(s.byCommand()), restored(s.byCommand())) }), "| landed | landed reverted landed"},
		"its rewind":                       {landed(func(s *scene) { s.drop(merge) }), "| dropped | landed dropped"},
		"a rewind after its revert":        {landed(func(s *scene) { s.follow(reverted(s.byCommand())); s.drop(merge) }), "| dropped | landed reverted dropped"},
		"a rewind that is undone":          {landed(func(s *scene) { s.drop(merge); s.follow(s.byCommand()) }), "| landed | landed dropped landed"},
		"an old revert puts landed right":  {landed(func(s *scene) { s.follow(reviewed(s)) }), "| reverted | landed reverted"},
		"but not an epic that has gone on": {landed(func(s *scene) { s.say(owner, brief); s.follow(reviewed(s)) }), "| working | landed briefed"},
		"which only a new revert reaches":  {landed(func(s *scene) { s.say(owner, brief); s.follow(reverted(s.byCommand())) }), "| reverted | landed briefed reverted"},
		"its revert, beside a request for other work": {
			func(s *scene) {
				s.say(author, readyB)
				s.settle(refusal)
				s.follow(s.byCommand(), reverted(s.byCommand()))
			},
			"refused | reverted | ready refused landed reverted",
		},
		"a revert of another sha": {
			landed(func(s *scene) { s.follow(changed(reverted(s.byCommand()), func(s *Sighting) { s.Ready = shaB })) }), "| landed | landed",
		},
		"a revert on another branch": {
			landed(func(s *scene) { s.follow(changed(reverted(s.byCommand()), func(s *Sighting) { s.Branch = "stable" })) }), "| landed | landed",
		},
		"`land` answers the sha's request": {func(s *scene) { s.judged(refusal); s.follow(s.byCommand()) }, "landed | landed | ready refused landed"},
		"not another sha's":                {func(s *scene) { s.say(author, readyB); s.follow(s.byCommand()) }, "new | landed | ready landed"},
		"nor a stranger's":                 {func(s *scene) { s.say(stranger, readyA); s.follow(s.byCommand()) }, "refused | landed | landed"},

		"an override lands a refused sha": {func(s *scene) { s.judged(refusal); s.follow(s.override()) }, "landed | landed | ready refused landed"},
		"only a pull request's newest": {
			func(s *scene) { s.judged(refusal); s.judged(refusal); s.follow(s.override()) }, "refused landed | landed | ready refused ready refused landed",
		},
		"on each pull request": {
			func(s *scene) {
				s.say(author, readyA)
				s.pull.Number = 5
				s.say(author, readyB)
				s.follow(s.override())
			},
			"landed landed | landed | ready ready landed landed",
		},
		"not one for another branch": {func(s *scene) { s.pull.Base = "stable"; s.say(author, readyA); s.follow(s.override()) }, "new | queued | ready"},
		"not one that landed before": {
			func(s *scene) {
				s.judged(lands)
				s.follow(reverted(s.arrival()), changed(s.override(), func(s *Sighting) { s.Merge = other }))
			},
			"reverted | reverted | ready landed reverted",
		},
		"unless a rewind dropped it": {
			func(s *scene) {
				s.judged(lands)
				s.drop(merge)
				s.follow(changed(s.override(), func(s *Sighting) { s.Merge = other }))
			},
			"landed | landed | ready landed dropped landed",
		},
		"an override of nobody's work": {func(s *scene) { s.follow(s.override()) }, "| |"},
	}.run(t)
}

func TestAReadyAfterAnOutsideLandingFindsItThere(t *testing.T) {
	for _, row := range []struct {
		outcome        Outcome
		first, earlier bool
	}{{passes, true, true}, {passes, false, false}, {refusal, true, false}} {
		s := newScene()
		sighting := s.byCommand()
		s.judged(row.outcome)
		if !row.first {
			sighting = s.byCommand()
		}
		s.follow(sighting)
		equal(t, "it was there before the READY", s.last().Earlier, row.earlier)
	}
}

func TestALostDatabaseIsRebuiltWithGitsDates(t *testing.T) {
	s := newScene()
	s.pass.Desk = true
	sighting := s.arrival()
	sighting.Handoff, s.now = &protocol.Handoff{Session: "s1"}, noon.AddDate(0, 1, 0)
	s.follow(sighting)
	request, landed := s.last(), sighting.Time
	equal(t, "the answer", request.Answer, Answer{Key: sighting.Request, Epic: epicID, SHA: shaA, Base: "main", State: Landed, Merge: merge})
	equal(t, "recovered, perhaps answered, and unfiled", request.Recovered && request.Reply.Maybe && request.Unfiled, true)
	equal(t, "the session", s.epic().Session, "s1")
	equal(t, "the landing's dates", []time.Time{request.Decided, s.epic().Changed, s.Events[0].At}, []time.Time{landed, landed, landed})
	s.follow(reverted(sighting))
	undone := reverted(sighting).TurnedTime
	equal(t, "the revert's dates", []time.Time{s.last().Decided, s.epic().Changed, s.Events[1].At}, []time.Time{landed, undone, undone})
}

func TestACommitFromTheFutureIsDatedNow(t *testing.T) {
	s := newScene()
	sighting := s.byCommand()
	sighting.Time = noon.AddDate(9, 0, 0)
	s.follow(sighting)
	equal(t, "the date", s.epic().Changed, noon.Add(time.Minute))
}

func TestARevertedRequestSaysWhy(t *testing.T) {
	noted := checks.BrokeBase("main", checks.GateRun{What: "ci/test failed"})
	byWatch := func(s *scene) { sighting := reverted(s.arrival()); sighting.Revert.Recorded = true; s.follow(sighting) }
	for rule, row := range map[string]struct {
		then    func(*scene)
		want    checks.Finding
		commit  object.ID
		dropped bool
	}{
		"a person's revert":        {func(s *scene) { s.Requests[0].Cause = &noted; s.follow(reverted(s.arrival())) }, checks.RevertedByHand("main", revert), revert, false},
		"the watch's":              {func(s *scene) { s.Requests[0].Cause = &noted; byWatch(s) }, noted, revert, false},
		"whose cause was lost":     {byWatch, checks.BrokeBase("main", checks.GateRun{What: "CI failed"}), revert, false},
		"a rewind":                 {func(s *scene) { s.drop(merge) }, checks.Dropped("main", other), other, true},
		"a rewind after a revert":  {func(s *scene) { byWatch(s); s.drop(merge) }, checks.Dropped("main", other), other, true},
		"a revert that comes back": {func(s *scene) { s.drop(merge); s.follow(reverted(s.arrival())) }, checks.RevertedByHand("main", revert), revert, false},
	} {
		s := newScene()
		s.judged(lands)
		row.then(s)
		equal(t, rule, s.last().Answer, Answer{
			Key: s.last().Key, Epic: epicID, SHA: shaA, Base: "main", State: Reverted,
			Findings: []checks.Finding{row.want}, Merge: merge, Revert: row.commit, Dropped: row.dropped,
		})
		equal(t, rule+": the epic is dropped", s.epic().State == EpicDropped, row.dropped)
	}
}

func TestAProofIsKnownHoweverItsLandingWasLearned(t *testing.T) {
	proof := &record.Proof{Old: record.Passed, Edited: 1}
	sighted := func(s *scene, sighting Sighting) { sighting.Proof = proof; s.follow(sighting) }
	for rule, play := range map[string]func(*scene){
		"landbot's own push":    func(s *scene) { s.judged(Outcome{Verdict: checks.Landed, Merge: merge, Proof: proof}) },
		"after a crash":         func(s *scene) { s.judged(passes); sighted(s, s.arrival()) },
		"after a lost database": func(s *scene) { sighted(s, s.arrival()) },
		"from the command line": func(s *scene) { sighted(s, s.byCommand()) },
	} {
		s := newScene()
		play(s)
		equal(t, rule+": the epic's", s.epic().Proof, proof)
		for _, request := range s.Requests {
			equal(t, rule+": the reply's", request.Proof, proof)
		}
	}
}
