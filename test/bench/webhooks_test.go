//go:build bench

package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"landbot/internal/forge"
	"landbot/internal/store"
	"landbot/test/githubtest"
	"landbot/test/testkit"
	"landbot/test/world"
)

const (
	burstSize    = 10_000
	burstSenders = 64
	firstComment = 1_000_000 // the id of the burst's first comment
)

// BenchmarkWebhookBurst sends 10,000 signed comments to the real server, and to a handler that
// only reads them. It kills the server at the last answer, and looks for each in its database.
func BenchmarkWebhookBurst(b *testing.B) {
	github := fakeGitHub(b)
	w := world.New(b, world.Options{Host: github, Settings: defaultPoll, NoWebhooks: true})
	bodies := blockedComments(b, w)
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusAccepted)
	}))
	defer bare.Close()
	_, floor := burst(b, github, bare.URL, bodies)

	running := serve(b, w)
	began := time.Now()
	acknowledged, p99 := burst(b, github, w.WebhookURL(), bodies)
	running.kill()
	rate := burstSize / time.Since(began).Seconds()
	lost := countLost(w, acknowledged)

	report(b, map[string]float64{
		"acknowledged": float64(len(acknowledged)), "lost": float64(lost), "webhooks/s": rate,
		"p99-ms": p99.Seconds() * 1000, "bare-p99-ms": floor.Seconds() * 1000, "p99/bare": p99.Seconds() / floor.Seconds(),
	})
	verdict(b, len(acknowledged) == burstSize && lost == 0 && p99 < 500*time.Millisecond,
		"%d of %d acknowledged, %d lost; 99%% inside %d ms, against %d ms for a bare handler; all, none and 500 ms wanted",
		len(acknowledged), burstSize, lost, p99.Milliseconds(), floor.Milliseconds())
	if lost > 0 {
		b.Fail()
	}
}

// blockedComments makes the burst from one of the fake's own payloads. Each comment has its own
// id and a BLOCKED line, so landbot keeps a trace of it once it has been heard.
func blockedComments(b *testing.B, w *world.World) [][]byte {
	b.Helper()
	epic := openEpics(b, w, "e", newFiles("e", 1)...)[0]
	payload := make(chan []byte, 1)
	catcher := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		payload <- body
	}))
	defer catcher.Close()
	w.SendWebhooks(b, catcher.URL)
	id := w.Say(world.Alice, epic, "EPIC sample-0 BLOCKED on a question")
	sample := <-payload
	w.SendWebhooks(b, w.WebhookURL())
	bodies := make([][]byte, burstSize)
	for i := range bodies {
		body := bytes.ReplaceAll(sample, fmt.Append(nil, id), fmt.Append(nil, firstComment+i))
		bodies[i] = bytes.ReplaceAll(body, []byte("sample-0"), fmt.Append(nil, "burst-", i))
	}
	return bodies
}

// burst sends as fast as answers come. It returns the ids of the comments that were acknowledged,
// and the time inside which 99% of all were answered.
func burst(b *testing.B, github *githubtest.Server, url string, bodies [][]byte) (acknowledged []int64, p99 time.Duration) {
	b.Helper()
	client := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: burstSenders}}
	defer client.CloseIdleConnections()
	requests := make([]*http.Request, len(bodies))
	for i, body := range bodies {
		request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
		testkit.Must(b, err)
		request.Header, requests[i] = github.Sign("issue_comment", body), request
	}
	took, accepted := make([]time.Duration, len(bodies)), make([]bool, len(bodies))
	var taken atomic.Int64
	var senders sync.WaitGroup
	for range burstSenders {
		senders.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(requests)); i = taken.Add(1) - 1 {
				began := time.Now()
				if reply, err := client.Do(requests[i]); err == nil {
					_, _ = io.Copy(io.Discard, reply.Body)
					accepted[i] = reply.Body.Close() == nil && reply.StatusCode == http.StatusAccepted
				}
				took[i] = time.Since(began)
			}
		})
	}
	senders.Wait()
	for i := range accepted {
		if accepted[i] {
			acknowledged = append(acknowledged, int64(firstComment+i))
		}
	}
	slices.Sort(took)
	return acknowledged, took[len(took)*99/100]
}

// countLost counts the comments that the database has neither waiting nor as heard.
func countLost(w *world.World, comments []int64) (lost int) {
	w.Store(func(ctx context.Context, db *store.Store) error {
		deliveries, err := db.Deliveries(ctx, w.Name, 0, 2*burstSize)
		if err != nil {
			return err
		}
		waiting := map[int64]bool{}
		for _, delivery := range deliveries {
			if delivery.Text != nil {
				waiting[delivery.Text.ID] = true
			}
		}
		for _, id := range comments {
			heard, err := db.Text(ctx, w.Name, fmt.Sprintf("%s/%d", forge.TextComment, id))
			if err != nil {
				return err
			}
			if !waiting[id] && len(heard.Lines) == 0 {
				lost++
			}
		}
		return nil
	})
	return lost
}
