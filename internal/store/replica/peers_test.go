package replica

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"
	"golang.org/x/crypto/ssh"

	"landbot/test/forgetest"
	"landbot/test/postgres"
	"landbot/test/testkit"
)

func newKey() ssh.PublicKey {
	public, _, _ := ed25519.GenerateKey(nil)
	key, _ := ssh.NewPublicKey(public)
	return key
}

var oldKey, nextKey = newKey(), newKey()

func keysOf(signing ssh.PublicKey, trusted ...ssh.PublicKey) Keys { return KeysOf(signing, trusted) }

// try joins a replica, for which acme/0003 is busy.
func try(t testing.TB, url string, keys Keys) (*Peers, error) {
	p := New(url, zap.NewNop(), func(context.Context) ([]string, error) { return []string{"acme/0003"}, nil })
	t.Cleanup(p.Leave)
	return p, p.Join(t.Context(), keys)
}

func join(t testing.TB, url string, repos []string) *Peers {
	t.Helper()
	p, err := try(t, url, keysOf(oldKey))
	testkit.Must(t, err)
	p.Want(repos, true)
	return p
}

func repos(count int) (names []string) {
	for n := range count {
		names = append(names, fmt.Sprintf("acme/%04d", n))
	}
	return names
}

// wantShares waits until the replicas own so many repositories each, and none twice.
func wantShares(t testing.TB, replicas []*Peers, want ...int) {
	t.Helper()
	forgetest.Eventually(t, fmt.Sprint("shares of ", want), func() bool {
		var shares []int
		var all []string
		for _, p := range replicas {
			owned := p.Owned()
			shares, all = append(shares, len(owned)), append(all, owned...)
		}
		slices.Sort(all)
		return slices.Equal(shares, want) && len(all) == len(slices.Compact(all))
	})
}

func wantNews(t *testing.T, p *Peers, name string, want Cause) {
	t.Helper()
	var heard Cause
	forgetest.Eventually(t, "news of "+name, func() bool { heard |= p.TakeNews()[name]; return heard&want == want })
}

func TestAThousandRepositoriesSpreadAsReplicasComeAndGo(t *testing.T) {
	t.Parallel()
	url, all := postgres.URL(t), repos(1000)
	a := join(t, url, all)
	wantShares(t, []*Peers{a}, 1000)
	b := join(t, url, all)
	c := join(t, url, all)
	wantShares(t, []*Peers{a, b, c}, 334, 333, 333)

	conn, err := pgx.Connect(t.Context(), url)
	testkit.Must(t, err)
	var locks int
	testkit.Must(t, conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database
		WHERE datname = current_database() AND locktype = 'advisory' AND objsubid = 1`).Scan(&locks))
	if locks != 1000 {
		t.Errorf("PostgreSQL counts %d locks", locks)
	}
	a.Leave()
	wantShares(t, []*Peers{a, b, c}, 0, 500, 500)
}

func TestARepositoryMovesOnlyOnceItsWorkHasStoppedAndABusyOneLast(t *testing.T) {
	t.Parallel()
	url, all := postgres.URL(t), repos(4)
	a := join(t, url, all)
	wantNews(t, a, "acme/0002", Started)
	until, done, _ := a.Hold("acme/0002")
	b := join(t, url, all)
	wantShares(t, []*Peers{a, b}, 2, 1)
	time.Sleep(2 * beat)
	if _, _, owned := b.Hold("acme/0002"); owned || until.Err() == nil || !slices.Contains(a.Owned(), "acme/0003") {
		t.Fatalf("a has %v, and b %v", a.Owned(), b.Owned())
	}
	done()
	wantNews(t, b, "acme/0002", TakenOver)
}

func TestNoRepositoryGoesUnservedWhileConfigsDiffer(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	a := join(t, url, repos(2))
	wantShares(t, []*Peers{a}, 2)
	b := join(t, url, repos(6))
	wantShares(t, []*Peers{a, b}, 2, 4)
	a.Want(repos(6), true)
	wantShares(t, []*Peers{a, b}, 3, 3)
}

func TestAnIncompleteListGivesNothingAway(t *testing.T) {
	t.Parallel()
	a := join(t, postgres.URL(t), repos(2))
	wantShares(t, []*Peers{a}, 2)
	a.Want([]string{"acme/named"}, false)
	wantShares(t, []*Peers{a}, 3)
	a.Want([]string{"acme/named"}, true)
	wantShares(t, []*Peers{a}, 1)
}

func TestTheOwnerHearsWhatAnotherTookInEvenAfterARestartOfPostgres(t *testing.T) {
	t.Parallel()
	server := postgres.Start(t)
	url, all := server.NewDatabase(t), repos(2)
	a := join(t, url, all)
	b := join(t, url, all)
	wantShares(t, []*Peers{a, b}, 1, 1)
	until, _, _ := a.Hold(a.Owned()[0])

	server.Stop()
	wantShares(t, []*Peers{a, b}, 0, 0)
	if until.Err() == nil || a.Rekey(keysOf(nextKey)) == nil {
		t.Error("work went on, or the keys changed, without a session")
	}
	server.Resume(t)
	wantShares(t, []*Peers{a, b}, 1, 1)

	b.Tell(a.Owned()[0], Delivered)
	b.Tell(a.Owned()[0], Changed)
	wantNews(t, a, a.Owned()[0], Delivered|Changed)
	a.Tell("my forge", Relisted)
	wantNews(t, b, "my forge", Relisted)
}

// cuttable forwards to a test's database until it is cut. Then it goes silent and closes nothing,
// like a network that is down or a machine that lost power.
func cuttable(t testing.TB, database string) (via string, cut func()) {
	location, err := url.Parse(database)
	testkit.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	target := location.Host
	var silent atomic.Bool
	forward := func(to, from net.Conn) {
		context.AfterFunc(t.Context(), func() { _ = from.Close() })
		_, _ = io.Copy(unless{&silent, to}, from)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", target); err == nil {
				go forward(server, client)
				go forward(client, server)
			}
		}
	}()
	location.Host = listener.Addr().String()
	return location.String(), func() { silent.Store(true); _ = listener.Close() }
}

type unless struct {
	silent *atomic.Bool
	to     io.Writer
}

func (w unless) Write(data []byte) (int, error) {
	if w.silent.Load() {
		return len(data), nil
	}
	return w.to.Write(data)
}

func TestAReplicaThatIsCutOffStopsAndAnotherCarriesOn(t *testing.T) {
	t.Parallel()
	url, all := postgres.URL(t), repos(2)
	via, cut := cuttable(t, url)
	a, b := join(t, via, all), join(t, url, all)
	wantShares(t, []*Peers{a, b}, 1, 1)
	cut()
	wantShares(t, []*Peers{a, b}, 0, 2)
}

func TestASilentlyDeadReplicasKeyBlocksNoStart(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	via, cut := cuttable(t, url)
	join(t, via, nil)
	cut()
	_, err := try(t, url, keysOf(nextKey))
	testkit.Must(t, err)
}

func TestOfTwoKeysThatStartTogetherOneIsRefused(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	var starting sync.WaitGroup
	var first, second error
	starting.Go(func() { _, first = try(t, url, keysOf(oldKey)) })
	starting.Go(func() { _, second = try(t, url, keysOf(nextKey, oldKey)) })
	starting.Wait()
	if (first == nil) == (second == nil) || !errors.Is(errors.Join(first, second), ErrKeys) {
		t.Errorf("got %v and %v", first, second)
	}
}

func TestKeysRotateOneReplicaAtATime(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	a, b := join(t, url, nil), join(t, url, nil)
	for i, step := range []struct {
		replica *Peers
		keys    Keys
		want    error
	}{
		{a, keysOf(nextKey, oldKey), ErrKeys}, // b does not trust it yet
		{b, keysOf(oldKey, nextKey), nil},
		{a, keysOf(nextKey), ErrKeys}, // a would not trust b
		{a, keysOf(nextKey, oldKey), nil},
		{b, keysOf(oldKey), ErrKeys},
		{b, keysOf(nextKey, oldKey), nil},
		{a, keysOf(nextKey), nil},
		{b, keysOf(oldKey, nextKey), ErrKeys}, // a no longer trusts it
	} {
		if err := step.replica.Rekey(step.keys); !errors.Is(err, step.want) {
			t.Fatalf("step %d: got %v, want %v", i, err, step.want)
		}
	}
}

func TestARestoreAndAReplicaExcludeEachOther(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	a := join(t, url, nil)
	if _, err := Exclude(t.Context(), url); !errors.Is(err, ErrRunning) {
		t.Fatalf("beside a replica: %v", err)
	}
	a.Leave()
	release, err := Exclude(t.Context(), url)
	testkit.Must(t, err)
	if _, err := try(t, url, keysOf(oldKey)); err == nil {
		t.Error("a replica started during a restore")
	}
	release()
	join(t, url, nil)
}

func TestProcessesThatShareADataDirGetFoldersOfTheirOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	claimed := func() *Folder {
		folder, err := ClaimFolder(dir)
		testkit.Must(t, err)
		return folder
	}
	first, second, third := claimed(), claimed(), claimed()
	if _, err := ClaimDataDir(dir); !errors.Is(err, ErrRunning) {
		t.Errorf("a second claim of data_dir: %v", err)
	}
	second.Release()
	if again := claimed(); first.Path != dir || second.Path == dir || second.Path == third.Path || again.Path != second.Path {
		t.Errorf("got %s, %s, %s, and then %s", first.Path, second.Path, third.Path, again.Path)
	}
	first.Release()
	third.Release()
}
