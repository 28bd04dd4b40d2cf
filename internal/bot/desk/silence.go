package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/forge"
	"landbot/internal/life"
	"landbot/internal/protocol"
	"landbot/internal/report"
	"landbot/internal/store"
)

// maxAsks is how many status questions in a row a worker gets.
const maxAsks = 2

// uptime is the stretch of time, not counted yet, through which landbot could hear workers. It
// lives in memory, so the time between two processes is in none.
type uptime struct {
	from, to time.Time
	hearing  bool
	sampled  time.Time // by the machine's wall clock, which goes on while a process is frozen
}

func (u *uptime) sample(health store.Health, now time.Time, poll time.Duration) {
	wall := time.Now().Round(0) //nolint:forbidigo // It asks whether this process was frozen, which only the machine knows.
	if !u.hearing || health.Error != "" || wall.Sub(u.sampled) > 3*poll+time.Minute {
		u.from, u.to = now, now
	}
	u.to, u.hearing, u.sampled = later(u.to, health.LastGood), health.Error == "", wall
}

// watch is how long a worker has been quiet. The questions and answers are counted on the thread.
type watch struct {
	Began    time.Time     `json:"began"`              // the epic's last sign of life
	Quiet    time.Duration `json:"quiet"`              // in uptime, since then or since the last look at the thread
	Asking   string        `json:"asking,omitempty"`   // the last question's key
	Answered int           `json:"answered,omitempty"` // the last question that is known to have an answer
	Looked   bool          `json:"looked,omitempty"`
	GaveUp   time.Time     `json:"gave_up,omitzero"` // when the last question was put, once it is overdue
}

func expectsWork(epic life.Epic) bool {
	return !epic.Stopped && epic.Thread != 0 &&
		slices.Contains([]life.EpicState{life.EpicWorking, life.EpicReturned, life.EpicReverted}, epic.State)
}

// age adds the uptime since the last round to every watch, and starts and ends watches.
func (r *round) age(epics []life.Epic) {
	watches := map[string]*watch{}
	for _, epic := range epics {
		if !expectsWork(epic) {
			continue
		}
		w, began := r.Watches[epic.ID.Key()], later(epic.Changed, epic.HeadMoved)
		if w == nil || !w.Began.Equal(began) {
			w = &watch{Began: began}
		}
		w.Quiet += max(0, r.uptime.to.Sub(later(r.uptime.from, began)))
		if r.unsent[w.Asking] {
			w.Quiet = 0
		}
		watches[epic.ID.Key()] = w
	}
	r.Watches, r.uptime.from = watches, r.uptime.to
}

// silence asks an epic's worker if that is due, and returns the cause for a card if there is one.
func (r *round) silence(ctx context.Context, s standing) ([]cause, error) {
	w := r.Watches[s.ID.Key()]
	if w == nil || !hasDesk(s.policy) || s.policy.Desk.SilentAfter == 0 {
		delete(r.Watches, s.ID.Key())
		return nil, nil
	}
	var err error
	spell, due := s.spell(), w.Quiet >= s.policy.Desk.SilentAfter
	if due || r.stirred[s.Thread] && (w.Asking != "" || !w.GaveUp.IsZero()) {
		err = r.checkOn(ctx, s, w, spell, due)
	}
	silent := cause{newName(kindSilent, s.ID, spell), s.subject().SilentCard(), w.GaveUp}
	if w.GaveUp.IsZero() {
		r.live[silent.Cause] = !w.Looked // a card from before the database was lost
		return nil, err
	}
	return []cause{silent}, err
}

// spell names a spell of silence by what it follows: a commit, a READY, a brief.
func (s standing) spell() string {
	brief := ""
	for _, line := range s.lines {
		if line.Verb == protocol.Brief {
			brief = line.Key
		}
	}
	return "status-" + life.Key(s.ID.Key(), string(s.Head), s.Request, brief)
}

func (r *round) checkOn(ctx context.Context, s standing, w *watch, spell string, due bool) error {
	asked, unanswered, err := r.statusQuestions(ctx, s, spell)
	if err != nil {
		return err
	}
	w.Looked = true
	switch {
	case len(unanswered) == 0 && asked > w.Answered:
		w.Quiet, w.Answered, w.Asking, w.GaveUp = 0, asked, "", time.Time{}
	case !due:
		w.Looked = len(unanswered) < maxAsks
	case len(unanswered) >= maxAsks:
		w.Quiet, w.GaveUp = 0, unanswered[len(unanswered)-1].Created
	default:
		w.Quiet, w.Asking, w.GaveUp = 0, fmt.Sprintf("%s-%d", spell, asked+1), time.Time{}
		return r.save(ctx, store.Notice{Key: w.Asking, Number: s.Thread,
			Body: report.StatusQuestion(s.ID, s.Worker, s.policy.Desk.SilentAfter, len(unanswered) > 0)})
	}
	return nil
}

// statusQuestions finds the number of a spell's last question, and those after the worker's last comment.
func (r *round) statusQuestions(ctx context.Context, s standing, spell string) (asked int, unanswered []forge.Text, err error) {
	self, err := r.Forge.Self(ctx)
	if err != nil {
		return 0, nil, err
	}
	comments, err := r.comments(ctx, s.Thread)
	workers := s.policy.Workers // until a pull request says which one has the epic
	if s.Worker != "" {
		workers = []string{s.Worker}
	}
	for _, comment := range comments {
		if _, err := fmt.Sscanf(ownKey(comment, self), spell+"-%d", &asked); err == nil {
			unanswered = append(unanswered, comment)
		}
		if len(unanswered) == 0 || strings.EqualFold(comment.Author, self) {
			continue
		}
		if byWorker, err := r.Roles.Among(ctx, comment.WrittenBy(), workers...); err != nil {
			return 0, nil, err
		} else if byWorker {
			unanswered = nil
		}
	}
	return asked, unanswered, err
}
