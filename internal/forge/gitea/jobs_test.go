package gitea

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/internal/config"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

func TestHowAJobStands(t *testing.T) {
	second := func(n int) time.Time { return time.Unix(int64(n), 0) }
	said := func(at, run int, job string, state sdk.StatusState, description string) status {
		posted := sdk.Status{Context: job + " (push)", State: state, Description: description, TargetURL: fmt.Sprint("/actions/runs/", run, "/jobs/0")}
		return status{(&Forge{}).toCheck(&posted), second(at)}
	}
	waits := func(at, run int, job string) status { return said(at, run, job, "pending", "Waiting to run") }
	took := func(at, run int, file, job, state string) task {
		return task{Job: job, Workflow: file, Event: "push", Status: state, RunURL: fmt.Sprint("/actions/runs/", run), Began: second(at)}
	}
	for name, row := range map[string]struct {
		history []status
		tasks   []task
		want    string
	}{
		"a verdict without a task": {[]status{waits(1, 1, "ci / test"), said(2, 1, "ci / test", "success", "")}, nil, "ci / test: success by "},
		"a later green over a red task": {[]status{waits(1, 1, "ci / test"), said(3, 9, "ci / test", "success", "")},
			[]task{took(2, 1, "ci.yml", "test", "failure")}, "ci / test: failure by actions"},
		"to run again": {[]status{waits(1, 1, "ci / test"), said(3, 1, "ci / test", "success", ""), waits(4, 1, "ci / test")},
			[]task{took(2, 1, "ci.yml", "test", "success")}, "ci / test: queued by actions"},
		"run again": {[]status{waits(1, 1, "ci / test"), waits(4, 1, "ci / test")},
			[]task{took(5, 1, "ci.yml", "test", "success"), took(2, 1, "ci.yml", "test", "failure")}, "ci / test: success by actions"},
		"cancelled on another branch": {[]status{waits(1, 1, "ci / test"), said(5, 2, "ci / test", "failure", "Has been cancelled")},
			[]task{took(4, 2, "ci.yml", "test", "cancelled"), took(2, 1, "ci.yml", "test", "failure")}, "ci / test: failure by actions"},
		"a link to another workflow's job": {[]status{waits(1, 1, "ci / test"), waits(1, 2, "lint / test"), said(3, 2, "ci / test", "success", "")},
			[]task{took(2, 2, "lint.yml", "test", "success")}, "ci / test: success by , lint / test: success by actions"},
		"a slash in a job's name": {[]status{waits(1, 1, "ci / call / test"), waits(1, 1, "ci / test")},
			[]task{took(3, 1, "ci.yml", "test", "success"), took(2, 1, "ci.yml", "call / test", "running")},
			"ci / call / test: pending by actions, ci / test: success by actions"},
	} {
		var got []string
		for _, s := range verify(row.history, row.tasks, "actions") {
			got = append(got, fmt.Sprintf("%s: %s by %s", s.Job, s.State, s.From))
		}
		if strings.Join(got, ", ") != row.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnOldCommitsTasksCostFewRequests(t *testing.T) {
	const total, size = 1000, 3
	began := func(n int) time.Time { return time.Unix(int64(n)*3600, 0) }
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		requests.Add(1)
		number, _ := strconv.Atoi(request.FormValue("page"))
		var reply struct {
			Tasks []task `json:"workflow_runs"`
			Total int    `json:"total_count"`
		}
		reply.Total = total
		for n := total - (number-1)*size - 1; n >= 0 && len(reply.Tasks) < size; n-- {
			reply.Tasks = append(reply.Tasks, task{Commit: strconv.Itoa(n / 4), Began: began(n)})
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	defer server.Close()
	client, err := newForge(config.Forge{URL: server.URL}, nil)
	testkit.Must(t, err)
	for _, commit := range []int{0, 1, 100, 101, 102, 248, 249} {
		requests.Store(0)
		since, until := taskSpan([]status{{posted: began(4 * commit)}, {posted: began(4*commit + 3)}})
		found, err := client.repo("a/b").tasks(t.Context(), object.ID(strconv.Itoa(commit)), since, until)
		if err != nil || len(found) != 4 || requests.Load() > 14 {
			t.Errorf("commit %d: %d tasks in %d requests, %v", commit, len(found), requests.Load(), err)
		}
	}
}
