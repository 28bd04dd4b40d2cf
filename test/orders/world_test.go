package orders

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"landbot/internal/git/object"
	"landbot/internal/land/gate/gatestate"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/test/lifetest"
)

// safeguard is a part of the pass that a test can switch off, to see the oracle notice.
type safeguard string

const (
	rereading safeguard = "rereading"
	erasing   safeguard = "erasing"
	following safeguard = "following"
)

var (
	ann      = life.Speaker{Account: life.Account{Login: "ann", ID: 1}, Worker: true}
	bob      = life.Speaker{Account: life.Account{Login: "bob", ID: 2}, Worker: true}
	cleo     = life.Speaker{Account: life.Account{Login: "cleo", ID: 3}, Coordinator: true}
	olga     = life.Speaker{Account: life.Account{Login: "olga", ID: 4}, Owner: true}
	omar     = life.Speaker{Account: life.Account{Login: "omar", ID: 5}, Owner: true}
	sam      = life.Speaker{Account: life.Account{Login: "sam", ID: 6}}
	namesake = life.Speaker{Account: life.Account{Login: "ann", ID: 7}, TookFrom: ann.ID}

	everyone = []life.Speaker{ann, bob, cleo, olga, omar, sam, namesake}
)

// pull is a pull request with its own epic. A READY may name either of its two shas.
type pull struct {
	life.Pull
	epic   protocol.EpicID
	author life.Speaker
	works  [2]*work
}

// work is a sha, and the truth about it.
type work struct {
	sha    object.ID
	bit    tree
	fenced bool // it needs an approval
	wide   bool // it needs a grant
	broken bool // it fails every test
}

// database is all that a restart keeps, and a lost database loses.
type database struct {
	lifetest.Store
	texts      map[int64]life.Heard
	deliveries []*version
	cursor     time.Time
	audited    commit
	gate       gatestate.State
}

// process is all that a restart loses.
type process struct {
	started  bool
	unheard  map[*comment]time.Time
	answered map[string]life.OwnComment
	chained  []string
}

// world is one order: the forge, the branch, CI and landbot.
type world struct {
	random *rand.Rand
	now    time.Time
	calm   bool // faults have stopped
	off    safeguard

	pulls    []*pull
	works    map[object.ID]*work
	demoted  map[life.Account]bool
	comments []*comment
	webhooks []*version // on their way
	replies  map[string]life.Answer
	branch   branch
	runs     map[object.ID]*run
	outages  int // how many of a hundred CI answers give no verdict

	db  database
	bot process

	truth
	reached map[string]int
	tracing bool
	trace   []string
}

func newWorld(seed, order uint64, reached map[string]int) *world {
	w := &world{
		random: rand.New(rand.NewPCG(seed, order)), now: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC), reached: reached,
		works: map[object.ID]*work{}, demoted: map[life.Account]bool{}, replies: map[string]life.Answer{}, runs: map[object.ID]*run{},
		truth: truth{landed: map[string]bool{}, rewound: map[*work]time.Time{}},
	}
	w.outages = pick(w, []int{5, 5, 5, 20, 100})
	w.loseDatabase()
	for i, author := range []life.Speaker{ann, bob, olga}[:1+w.random.IntN(3)] {
		p := &pull{author: author, epic: protocol.EpicID(fmt.Sprint("wc-", i+1)), Pull: life.Pull{
			Number: i + 1, URL: fmt.Sprint("https://example.com/acme/toy/pull/", i+1), Author: author.Login, AuthorID: author.ID, Open: true, Base: "main",
		}}
		for k := range p.works {
			n := len(w.works)
			p.works[k] = &work{
				sha: object.ID(strings.Repeat("abcdef"[n:n+1], 40)), bit: 1 << n, fenced: w.chance(30), wide: w.chance(20), broken: w.chance(15),
			}
			w.works[p.works[k].sha] = p.works[k]
		}
		w.pulls = append(w.pulls, p)
	}
	return w
}

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

// fault is chance, until the world is calm.
func (w *world) fault(percent int) bool { return !w.calm && w.chance(percent) }

func pick[T any](w *world, among []T) T { return among[w.random.IntN(len(among))] }

func (w *world) tick() { w.now = w.now.Add(time.Duration(1+w.random.IntN(20)) * time.Second) }

// speaker is an account with the roles that today's config gives it.
func (w *world) speaker(account life.Account) life.Speaker {
	if w.demoted[account] {
		return life.Speaker{Account: account}
	}
	return everyone[account.ID-1]
}

func (w *world) restart() { w.bot = process{unheard: map[*comment]time.Time{}} }

func (w *world) loseDatabase() {
	w.db = database{texts: map[int64]life.Heard{}}
	w.restart()
	w.forgive()
}
