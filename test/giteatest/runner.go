package giteatest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"landbot/internal/git/object"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// Runner stands in for a runner of Actions. It takes and ends one repository's jobs through Gitea's
// runner protocol, in JSON, and runs none of their steps.
type Runner struct {
	server      *Server
	uuid, token string
}

// Job is one that a Runner has taken.
type Job struct {
	ID      string
	Context struct {
		Name   string    `json:"job"`
		Event  string    `json:"event_name"`
		Ref    string    `json:"ref"`
		Commit object.ID `json:"sha"`
		Token  string    `json:"token"` // that its steps would have
	}
}

// Result is how a job ends.
type Result string

// The results that a runner reports.
const (
	Passed Result = "RESULT_SUCCESS"
	Failed Result = "RESULT_FAILURE"
)

// NewRunner turns Actions on in the repository, and registers a runner for ubuntu-latest.
func (r *Repo) NewRunner(tb testing.TB) *Runner {
	tb.Helper()
	r.Call(tb, Admin, "PATCH", "", JSON{"has_actions": true}, nil)
	var registration struct{ Token string }
	r.Call(tb, Admin, "POST", "/actions/runners/registration-token", nil, &registration)
	var reply struct{ Runner struct{ UUID, Token string } }
	runner := &Runner{server: r.server}
	testkit.Must(tb, call(runner, "Register", JSON{"name": "stand-in", "token": registration.Token, "labels": []string{"ubuntu-latest"}}, &reply))
	runner.uuid, runner.token = reply.Runner.UUID, reply.Runner.Token
	return runner
}

func call[T any](r *Runner, method string, body JSON, reply *T) error {
	payload, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, r.server.URL+"/api/actions/runner.v1.RunnerService/"+method, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Runner-Uuid": {r.uuid}, "X-Runner-Token": {r.token}}
	response, err := r.server.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %w", method, &APIError{response.StatusCode, string(data)})
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, reply)
}

// fetch gives nil while no job waits.
func (r *Runner) fetch() (*Job, error) {
	var reply struct{ Task *Job }
	err := call(r, "FetchTask", JSON{}, &reply)
	return reply.Task, err
}

func (r *Runner) end(job Job, result Result) error {
	return call(r, "UpdateTask", JSON{"state": JSON{"id": job.ID, "result": result, "stoppedAt": time.Now().UTC()}}, &struct{}{})
}

// Take waits for the next job, and starts it.
func (r *Runner) Take(tb testing.TB) Job {
	tb.Helper()
	var job *Job
	forgetest.Eventually(tb, "a job of Actions", func() bool {
		var err error
		job, err = r.fetch()
		testkit.Must(tb, err)
		return job != nil
	})
	return *job
}

// End reports a job's result.
func (r *Runner) End(tb testing.TB, job Job, result Result) {
	tb.Helper()
	testkit.Must(tb, r.end(job, result))
}

// ended tells Gitea that a job is still running, and hears whether it was cancelled. Only then
// does Gitea post that job's status.
func (r *Runner) ended(job Job) bool {
	var reply struct{ State struct{ Result Result } }
	return call(r, "UpdateTask", JSON{"state": JSON{"id": job.ID}}, &reply) == nil && reply.State.Result != ""
}

// Serve takes every job until the test ends. One whose result is empty runs until it is cancelled.
func (r *Runner) Serve(tb testing.TB, judge func(Job) Result) {
	var serving sync.WaitGroup
	tb.Cleanup(serving.Wait)
	serving.Go(func() {
		var running []Job
		for ; tb.Context().Err() == nil; time.Sleep(300 * time.Millisecond) {
			running = slices.DeleteFunc(running, r.ended)
			job, err := r.fetch()
			for ; job != nil && err == nil; job, err = r.fetch() {
				if result := judge(*job); result == "" {
					running = append(running, *job)
				} else if err := r.end(*job, result); err != nil {
					tb.Error("the runner:", err)
				}
			}
			if err != nil {
				tb.Log("the runner:", err) // a real one would try again too
			}
		}
	})
}
