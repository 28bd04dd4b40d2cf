// Package doctor examines a whole set-up and says how to fix each fault. It needs no running
// server, and asks one if there is. Only a rehearsal changes anything.
package doctor

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"landbot/internal/config"
	"landbot/internal/logging"
)

// Status is how a check came out. Only Fail makes doctor fail.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning" // it works, and is probably not meant
	Unknown Status = "unknown" // could not tell
	Fail    Status = "fail"
)

// Result is one fact about the set-up.
type Result struct {
	Check   string `json:"check"`
	Subject string `json:"subject,omitempty"` // the repository or forge
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
	Output  string `json:"output,omitempty"` // the end of what a command or a remote said
}

func passed(check, detail string) Result { return Result{Check: check, Status: OK, Detail: detail} }

func failed(check, detail, fix string) Result {
	return Result{Check: check, Status: Fail, Detail: detail, Fix: fix}
}

func warned(check, detail, fix string) Result {
	return Result{Check: check, Status: Warning, Detail: detail, Fix: fix}
}

func unknown(check, detail, fix string) Result {
	return Result{Check: check, Status: Unknown, Detail: detail, Fix: fix}
}

// Healthy reports whether nothing failed.
func Healthy(results []Result) bool {
	return !slices.ContainsFunc(results, func(r Result) bool { return r.Status == Fail })
}

// Options says what to examine beside the config.
type Options struct {
	Repo       string   // only this repository; empty: all
	GitDirs    []string // whose hooks to inspect, as hook install takes them
	Rehearse   bool
	Patience   time.Duration // in a rehearsal, for a check to begin
	Progress   io.Writer     // of a rehearsal
	WebhookURL func(forge string) (string, error)
}

// Unloadable is all that can be said when the config does not load.
func Unloadable(ctx context.Context, err error) []Result {
	var results []Result
	for problem := range strings.Lines(err.Error()) {
		results = append(results, failed("config", strings.TrimSpace(problem), "Correct it, or write a first config with `landbot init`."))
	}
	return append(results, gitVersion(ctx))
}

// Examine runs every check.
func Examine(ctx context.Context, cfg *config.Config, options Options) []Result {
	results := []Result{passed("config", cfg.Path+" is valid")}
	for _, warning := range cfg.Warnings() {
		results = append(results, warned("config", warning, ""))
	}
	key, keyResults := signingKey(cfg)
	results = slices.Concat(results, []Result{gitVersion(ctx), dataDir(cfg.DataDir)}, keyResults, secretFiles(cfg),
		[]Result{database(ctx, cfg)}, sandboxes(cfg))
	hosted, lanes := forges(ctx, cfg, options)
	hooks, targets := inspectHooks(ctx, cfg, key, options)
	rehearsed, proven := rehearse(ctx, cfg, append(lanes, plainLanes(ctx, cfg, targets, options)...), options)
	results = slices.Concat(results, hosted, hooks, rehearsed, serverNeeds(ctx, cfg, options.Repo, proven))
	redactor := &logging.Redactor{}
	redactor.Hide(cfg.Secrets())
	for i := range results {
		results[i].Detail, results[i].Fix = redactor.Redact(results[i].Detail), redactor.Redact(results[i].Fix)
		results[i].Output = redactor.Redact(results[i].Output)
	}
	return results
}
