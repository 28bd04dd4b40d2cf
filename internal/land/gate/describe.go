package gate

import (
	"maps"
	"slices"
	"strings"
	"time"

	"landbot/internal/checks/ci"
	"landbot/internal/config"
	"landbot/internal/git/mirror"
	"landbot/internal/life"
	"landbot/internal/protocol/quote"
)

// mostChecksTold bounds the checks that the description of a run names, of each kind.
const mostChecksTold = 10

// describe says, for people, which runs are under way and who is under suspicion.
func (g *Gate) describe(state *State, chain Chain) (runs []life.Run, suspects []life.Suspect) {
	for _, run := range state.Running() {
		key, merges, found := state.Whose(run.Tree, chain)
		if !found {
			continue
		}
		told := life.Run{
			Key: key, Question: run.Question, Merges: merges, Candidate: run.Candidate,
			Started: run.Begun().UTC(), Deadline: run.Begun().Add(g.patience).UTC(),
		}
		if candidates, pushes := g.Runner.(*Candidates); pushes && !run.Rebuilding {
			candidates.describe(run, &told)
		}
		runs = append(runs, told)
	}
	for _, suspect := range state.Suspects {
		run := suspect.Run
		suspects = append(suspects, life.Suspect{Key: suspect.Key, Failed: run.Ended.UTC(), What: run.What, URL: run.URL})
	}
	return runs, suspects
}

func (c *Candidates) describe(run Run, told *life.Run) {
	told.Branch = strings.TrimPrefix(c.ref(run), mirror.Heads)
	if len(run.CheckStarts) > 0 {
		told.Deadline = slices.MinFunc(slices.Collect(maps.Values(run.CheckStarts)), time.Time.Compare).Add(c.Timeout).UTC()
	}
	results, read := c.lastRead[run.Candidate]
	if !read {
		results = ci.Evaluate(c.Required, nil)
	}
	for _, result := range results[:min(len(results), mostChecksTold)] {
		awaited := life.Awaited{Name: quote.Clip(result.Name, 200), State: result.State}
		if len(result.URL) <= 500 {
			awaited.URL = result.URL
		}
		told.Awaited = append(told.Awaited, awaited)
		for _, check := range result.Seen {
			told.Seen = append(told.Seen, quote.Clip(check.Name, 200))
		}
	}
	slices.Sort(told.Seen)
	told.Seen = slices.Compact(told.Seen)
	told.Seen = told.Seen[:min(len(told.Seen), mostChecksTold)]
}

// patienceOf is how long a run may take: each of its commands has the time-out to itself.
func patienceOf(policy *config.Repo) time.Duration {
	patience := time.Duration(len(policy.Regenerate)) * policy.Sandbox.Timeout
	if policy.Gate != nil {
		patience += policy.Gate.Timeout
	}
	if hasSetup(policy) {
		patience += policy.Gate.Timeout
	}
	return patience
}
