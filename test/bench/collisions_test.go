//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/test/testkit"
	"landbot/test/world"
)

// overlaps is how many pairs of pull requests change one file: so many that conflict, and as many
// that do not.
const overlaps = 3

// tracedServer is the real server with desk.collisions on, which notes each git that it starts.
type tracedServer struct {
	*world.World
	meter *meter
	trace string
}

// serveOverlaps opens a pull request for each set of changes to a main that holds the files.
func serveOverlaps(b *testing.B, files testkit.Files, changes []testkit.Files) (tracedServer, []*world.Epic) {
	b.Helper()
	s := tracedServer{meter: newMeter(b, fakeGitHub(b)), trace: filepath.Join(b.TempDir(), "trace")}
	s.World = world.New(b, world.Options{Host: s.meter, Policy: world.YAML{"desk": "{collisions: true}"}})
	s.Work.Commit("shared files", files)
	s.Work.Run("push", "-q", "origin", "main")
	epics := pushEpics(b, s.World, "e", changes...)
	for _, epic := range epics {
		s.Open(epic)
	}
	b.Setenv("GIT_TRACE", s.trace)
	serve(b, s.World)
	b.Setenv("GIT_TRACE", "0") // for the forge's and the workers' gits
	return s, epics
}

func (s tracedServer) merges(b *testing.B) float64 {
	b.Helper()
	trace, err := os.ReadFile(s.trace)
	testkit.Must(b, err)
	return float64(strings.Count(string(trace), "built-in: git merge-tree"))
}

// mergesAmong counts the merges that finding the same few collisions takes among so many open pull
// requests, and those of the three polls that follow.
func mergesAmong(b *testing.B, open int) (finding, idle float64) {
	b.Helper()
	files, changes, lines := testkit.Files{}, newFiles("e", open), world.Lines("line")
	for n := range 2 * overlaps {
		path, theirs := fmt.Sprint("src/shared-", n), "theirs\n"+lines
		if n >= overlaps {
			theirs = lines + "theirs\n"
		}
		files[path], changes[n][path], changes[open-1-n][path] = lines, "ours\n"+lines, theirs
	}
	s, epics := serveOverlaps(b, files, changes)
	for n := range overlaps {
		s.Told(epics[n].Number, "collides")
		s.Told(epics[open-1-n].Number, "collides")
	}
	s.meter.nextPolls(s.World, 1)
	finding = s.merges(b)
	s.meter.nextPolls(s.World, 3)
	for _, epic := range epics[overlaps : open-overlaps] {
		s.WantReplies(epic, 0)
	}
	return finding, s.merges(b) - finding
}

// BenchmarkCollisions counts merges among 50 and 500 open pull requests with the same overlaps.
func BenchmarkCollisions(b *testing.B) {
	few, fewIdle := mergesAmong(b, 50)
	many, manyIdle := mergesAmong(b, 500)
	report(b, map[string]float64{"merges-of-50": few, "merges-of-500": many, "idle-merges": fewIdle + manyIdle})
	verdict(b, many == few && fewIdle+manyIdle == 0, "%.0f merges among 50 pull requests, %.0f among 500, and %.0f in idle polls; the same and none wanted",
		few, many, fewIdle+manyIdle)
}

// BenchmarkCollisionsInACrowd lands an epic while 200 others all conflict in one file.
func BenchmarkCollisionsInACrowd(b *testing.B) {
	const crowd, hourly = 200, 100
	changes := newFiles("e", crowd+1)
	for n := range crowd {
		changes[n]["src/shared"] = fmt.Sprintln(n)
	}
	s, epics := serveOverlaps(b, testkit.Files{"src/shared": "start\n"}, changes)
	s.Told(epics[0].Number, "collides")
	began := time.Now()
	s.Ready(epics[crowd])
	awaitMain(b, s.Server, epics[crowd:])
	landed := time.Since(began).Seconds()
	s.Hears(epics[crowd], "LANDED")
	answered := time.Since(began).Seconds()
	s.meter.nextPolls(s.World, 30)
	comments := 0
	for _, epic := range epics[:crowd] {
		comments += len(s.Replies(epic.Number))
	}
	report(b, map[string]float64{"comments": float64(comments), "merges": s.merges(b), "landed-s": landed, "answered-s": answered})
	verdict(b, comments <= hourly, "%d comments for %d pull requests that all conflict; at most %d in an hour wanted", comments, crowd, hourly)
}
