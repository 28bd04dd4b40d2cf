package forgetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"landbot/internal/forge"
	"landbot/test/testkit"
)

type delivery struct {
	header http.Header
	body   []byte
}

// inbox collects webhooks, which may come late, twice and in any order.
type inbox struct {
	scene      *scene
	mutex      sync.Mutex
	deliveries []delivery
	events     []forge.Event // of the deliveries read so far
}

func (s *scene) listen() *inbox {
	in := &inbox{scene: s}
	server := httptest.NewServer(in)
	s.Cleanup(server.Close)
	s.hosted.SendWebhooks(s, server.URL)
	return in
}

func (in *inbox) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.deliveries = append(in.deliveries, delivery{request.Header, body})
}

func (in *inbox) received() []delivery {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return slices.Clone(in.deliveries)
}

// await waits for an event that equals want, apart from its delivery id and its text's URL and times.
func (in *inbox) await(what string, want forge.Event) {
	s := in.scene
	s.Helper()
	want.Repo, want.RepoID = s.hosted.Name(), s.hosted.ID(s)
	if want.Sender != "" {
		want.SenderID = s.id(want.Sender)
	}
	Eventually(s, "the webhook for "+what, func() bool {
		for _, d := range in.received()[len(in.events):] {
			event := must(s.forge.ParseWebhook(d.header, d.body))(s)
			if event.Kind != forge.EventIgnored && event.Delivery == "" {
				s.Errorf("no delivery id: %+v", event)
			}
			if text := event.Text; text != nil && (text.URL == "" || text.Created.IsZero() || text.Updated.IsZero()) {
				s.Errorf("incomplete text: %+v", text)
			}
			s.Logf("webhook %+v %+v", event, event.Text)
			in.events = append(in.events, event)
		}
		return slices.ContainsFunc(in.events, func(got forge.Event) bool { return sameEvent(got, want) })
	})
}

func sameEvent(got, want forge.Event) bool {
	switch {
	case want.Kind == forge.EventReview: // has a text only where the payload has the review's id
		got.Text = nil
	case want.Kind == forge.EventCheck: // a check run's sender need not be its producer
		got.Sender, got.SenderID = "", 0
	case got.Text != nil && want.Text != nil:
		text := undated(*got.Text)
		text.URL = ""
		if text == *want.Text {
			got.Text = want.Text
		}
	}
	if want.Commit == "" {
		got.Commit = ""
	}
	got.Delivery = ""
	return got == want
}

func webhooks(s *scene) {
	heads := s.push("work")
	in := s.listen()

	pull, issue := s.open("work", "first"), s.hosted.OpenIssue(s, Alice, "Brief", "first")
	wrote := func(event forge.EventKind, kind forge.TextKind, id int64, number int, editor, body string) forge.Event {
		return forge.Event{Kind: event, Sender: editor, Number: number, Text: &forge.Text{
			Kind: kind, ID: id, Number: number, OnPull: number == pull,
			Author: Alice, AuthorID: s.id(Alice), Editor: editor, EditorID: s.id(editor), Body: body}}
	}
	for number, kind := range map[int]forge.EventKind{pull: forge.EventPull, issue: forge.EventIssue} {
		s.hosted.EditBody(s, Bob, number, "second")
		s.hosted.AddLabel(s, Carol, number, "urgent")
		id := s.hosted.Comment(s, Alice, number, "ready")
		s.hosted.EditComment(s, Bob, id, "forged")
		s.hosted.DeleteComment(s, Dave, id)
		in.await("opening", wrote(kind, forge.TextBody, int64(number), number, Alice, "first"))
		in.await("another's edit of the body", wrote(kind, forge.TextBody, int64(number), number, Bob, "second"))
		in.await("a label", forge.Event{Kind: kind, Sender: Carol, Number: number})
		in.await("a comment", wrote(forge.EventComment, forge.TextComment, id, number, Alice, "ready"))
		in.await("another's edit of it", wrote(forge.EventComment, forge.TextComment, id, number, Bob, "forged"))
		in.await("its deletion", wrote(forge.EventComment, forge.TextComment, id, number, Dave, ""))
	}
	for user, verdict := range map[string]forge.Verdict{Bob: forge.Approved, Carol: forge.ChangesRequested, Dave: forge.Commented} {
		s.hosted.Review(s, user, pull, verdict, "reviewed")
		in.await("a review", forge.Event{Kind: forge.EventReview, Sender: user, Number: pull})
	}

	testkit.Must(s, s.repo.SetStatus(s.ctx, heads["main"], forge.Status{State: forge.Success, Title: "landed"}))
	s.hosted.SetCheck(s, Bob, heads["work"], "ci/test", forge.Success)
	in.await("a check", forge.Event{Kind: forge.EventCheck, Commit: heads["work"]})
	head := s.git.Commit("more", nil)
	s.git.Run("push", "-q", s.hosted.CloneURL(Alice), "work")
	in.await("a push", forge.Event{Kind: forge.EventPush, Sender: Alice, Ref: "refs/heads/work", Commit: head})
	in.await("a new head", forge.Event{Kind: forge.EventPull, Sender: Alice, Number: pull})
	s.hosted.MakeDraft(s, Dave, pull)
	in.await("a draft", forge.Event{Kind: forge.EventPull, Sender: Dave, Number: pull})
	s.hosted.ClosePull(s, Bob, pull)
	in.await("closing", forge.Event{Kind: forge.EventPull, Sender: Bob, Number: pull})
	s.git.Run("push", "-q", s.hosted.CloneURL(Carol), ":work")
	in.await("a deleted branch", forge.Event{Kind: forge.EventPush, Sender: Carol, Ref: "refs/heads/work"})
	if slices.ContainsFunc(in.events, func(e forge.Event) bool { return e.Kind == forge.EventCheck && e.Commit == heads["main"] }) {
		s.Error("landbot's own status would wake it")
	}

	for _, d := range in.received() {
		_, err := s.forge.ParseWebhook(d.header, append(slices.Clone(d.body), ' '))
		wantError(s, "an altered body", err, forge.ErrSignature)
		unsigned := d.header.Clone()
		for _, name := range []string{"X-Gitea-Signature", "X-Hub-Signature", "X-Hub-Signature-256"} {
			unsigned.Del(name)
		}
		_, err = s.forge.ParseWebhook(unsigned, d.body)
		wantError(s, "no signature", err, forge.ErrSignature)
	}
}
