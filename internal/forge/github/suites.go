package github

import (
	"cmp"
	"slices"

	"landbot/internal/forge"
)

// actionsSlug is the App behind GitHub Actions. Another App has one suite for a commit, and
// Actions one for each run of a workflow, so several can hold a job of one name.
const actionsSlug = "github-actions"

// suite is one run of a workflow, with all its attempts.
type suite struct {
	ID      int64
	Ended   bool
	Result  forge.CheckState
	trigger trigger  // zero if it is not known
	jobs    []report // of every attempt
}

// trigger says what a suite is a run of.
type trigger struct {
	Suite, Workflow int64
	Event           string
}

// assemble gives each suite its trigger and its jobs, and puts the oldest first.
func assemble(suites []suite, triggers []trigger, jobs []report) []suite {
	bySuite := map[string][]report{}
	for _, job := range distinct(jobs, func(job report) int64 { return job.ID }) {
		bySuite[job.Suite] = append(bySuite[job.Suite], job)
	}
	for i, s := range suites {
		suites[i].jobs = bySuite[suiteName(s.ID)]
		delete(bySuite, suiteName(s.ID))
		if at := slices.IndexFunc(triggers, func(t trigger) bool { return t.Suite == s.ID }); at >= 0 {
			suites[i].trigger = triggers[at]
		}
	}
	// The jobs of a suite that GitHub does not list yet must still count.
	for _, unlisted := range bySuite {
		suites = append(suites, suite{ID: unlisted[0].ID, jobs: unlisted})
	}
	slices.SortFunc(suites, func(a, b suite) int { return cmp.Compare(a.ID, b.ID) })
	return suites
}

// standingJobs lists the jobs that count. Those of one name are twins, of which the worst decides.
func standingJobs(suites []suite) []forge.Check {
	var checks []forge.Check
	for i, s := range suites {
		for _, job := range s.newestJobs() {
			if slices.ContainsFunc(suites[i+1:], func(newer suite) bool { return newer.replaces(s, job) }) {
				continue
			}
			checks = append(checks, job)
			if slices.ContainsFunc(suites, func(other suite) bool { return other.mayYetRun(s, job) }) {
				job.State, job.Suite, job.URL = forge.Queued, "", ""
				checks = append(checks, job)
			}
		}
	}
	return checks
}

// newestJobs is how each job of the suite stands now.
func (s suite) newestJobs() []forge.Check {
	newest := latest(slices.Clone(s.jobs))
	failed := func(job forge.Check) bool { return job.State == forge.Failure }
	switch {
	case !s.Ended && (len(newest) < len(s.jobs) || !slices.ContainsFunc(newest, func(job forge.Check) bool { return job.State.Underway() })):
		// It may be a rerun, in which a job with needs shows its old result until its turn.
		for i, job := range newest {
			if !job.State.Underway() {
				newest[i].State = forge.Queued
			}
		}
	case s.Result == forge.Failure && !slices.ContainsFunc(newest, failed):
		// Two jobs share a name, so the newer was no rerun of the one that failed.
		for _, job := range s.jobs {
			if failed(job.Check) {
				newest = append(newest, job.Check)
			}
		}
	}
	return newest
}

func (s suite) has(name string) bool {
	return slices.ContainsFunc(s.jobs, func(job report) bool { return job.Name == name })
}

func (s suite) bothKnown(other suite) bool {
	return s.trigger.Workflow != 0 && other.trigger.Workflow != 0
}

// replaces reports whether a job of an older suite no longer counts. A run that skipped every job,
// as for a label, replaces nothing.
func (s suite) replaces(older suite, job forge.Check) bool {
	switch {
	case s.Result == forge.Skipped:
		return false
	case s.bothKnown(older):
		// A check that a job posts through the API may stand in the older suite, and in no other.
		return s.trigger.Workflow == older.trigger.Workflow && s.trigger.Event == older.trigger.Event && (!s.Ended || s.has(job.Name))
	}
	// It may be another workflow, so only what was cancelled gives way: that hides no verdict.
	return older.Result == forge.Errored && (job.State == forge.Errored || job.State == forge.Skipped) && s.has(job.Name)
}

// mayYetRun reports whether a twin of another suite's job may be waiting for its turn here. Until
// then it has no check run.
func (s suite) mayYetRun(other suite, job forge.Check) bool {
	switch {
	case s.Ended || s.has(job.Name):
		return false
	case s.bothKnown(other):
		return s.trigger.Workflow == other.trigger.Workflow
	}
	return len(s.jobs) == 0 || slices.ContainsFunc(s.jobs, func(own report) bool { return other.has(own.Name) })
}
