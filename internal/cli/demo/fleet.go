package demo

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	coordinator = "coordinator"
	owner       = "owner"
	// epicsEach bounds the fleet's work.
	epicsEach = 20
	// storyEpics is how many ids the story has used.
	storyEpics = 4

	working    = 4 * time.Second
	correcting = 15 * time.Second
	// answering is how long the toy owner and coordinator leave something under "needs you".
	answering = 2 * time.Minute
)

// habit is how an agent goes about an epic.
type habit func(*job, context.Context)

// habits has an entry for each agent, which takes its habits in turn.
var habits = [][]habit{
	{(*job).touchFence},
	{(*job).getBlocked},
	{(*job).doWell},
	{(*job).stray, (*job).doWell, (*job).doWell},
	{(*job).deleteTest, (*job).editTest, (*job).doWell},
	{(*job).doWell, (*job).editLate, (*job).stray},
	{(*job).forgetFile, (*job).doWell, (*job).doWell},
	{(*job).doWell, (*job).stray, (*job).doWell},
	{(*job).doWell},
}

var titles = []string{
	"Count lines", "Read from standard input", "Report the longest word", "Skip blank lines", "Print totals for many files",
	"Count sentences", "Add a JSON report", "Ignore punctuation", "Count unique words", "Estimate reading time",
	"Treat hyphens as joiners", "Show the commonest words", "Count paragraphs", "Accept CRLF line ends", "Add a quiet mode",
	"Skip Markdown code blocks", "Sort the report by count", "Count bytes", "Leave out stop words",
}

func agentName(i int) string { return fmt.Sprintf("agent-%d", i+1) }

// runFleet returns when every agent has landed its epics, or with the first error.
func (s *stage) runFleet(ctx context.Context, toy *toyForge) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var agents sync.WaitGroup
	var begun atomic.Int64
	for i, turns := range habits {
		agents.Go(func() {
			w := s.newWorker(ctx, agentName(i))
			w.pause(ctx, time.Duration(i)*time.Second)
			for round := 0; round < epicsEach && w.err == nil; round++ {
				n := int(begun.Add(1))
				j := &job{worker: w, forge: toy, function: fmt.Sprintf("part_%d", n), epic: fmt.Sprintf("wc-%d", storyEpics+n), title: titles[n%len(titles)]}
				j.begin(ctx, j.epic)
				turns[round%len(turns)](j, ctx)
			}
			if w.err != nil {
				stop(w.err)
			}
		})
	}
	agents.Wait()
	return context.Cause(ctx)
}

func (w *worker) pause(ctx context.Context, length time.Duration) {
	if w.err != nil {
		return
	}
	select {
	case <-time.After(length):
	case <-ctx.Done():
		w.err = ctx.Err()
	}
}
