// Package job turns the flags of check and land, the config and this checkout into a oneshot.Job.
package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/cli/configfile"
	"landbot/internal/cli/oneshot"
	"landbot/internal/cli/reponame"
	"landbot/internal/cli/trust"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/refname"
	"landbot/internal/protocol"
	"landbot/internal/record/keys"
)

// Flags are what check and land share.
type Flags struct {
	Dir                      string // the checkout; empty: this process's folder
	Remote, Repo, Base, User string
	Heads, Scope, Fence      []string
	Briefs, Approvals        []string // files
}

// ToCheck builds the job that judges the lines. Progress and remarks go to notes.
func (f Flags) ToCheck(ctx context.Context, notes io.Writer, file *configfile.File, lines []string) (job oneshot.Job, err error) {
	// A shell splits a line that was pasted without quotes.
	if len(lines) > 1 && strings.EqualFold(lines[0], "EPIC") {
		lines = []string{strings.Join(lines, " ")}
	}
	lines, afters := oneshot.SplitAfter(lines)
	if len(lines) == 0 {
		return job, errors.New("give a READY line beside the AFTER line")
	}
	job = oneshot.Job{Lines: lines, User: f.User, Progress: notes}
	if len(f.Heads) > 1 && len(f.Heads) != len(lines) {
		return job, fmt.Errorf("give --head once, or once for each of the %d lines", len(lines))
	}
	for _, head := range f.Heads {
		job.Heads = append(job.Heads, refname.Short(head))
	}
	job.Terminal = Terminal()
	top, outside := f.checkout().PathToTop(ctx)
	if outside == nil {
		job.Checkout = f.checkout()
	}
	if job.Remote, err = f.locate(ctx, top); err != nil {
		return job, err
	}
	if err := f.choosePolicy(file, &job); err != nil {
		return job, err
	}
	if job.Remote.URL == "" && job.Policy.Forge == "" {
		return job, errors.New("this is no checkout with an origin; give --remote URL")
	}
	briefs, err := readLines(f.Briefs, "brief or GRANT line", protocol.Brief, protocol.Grant)
	if err != nil {
		return job, err
	}
	approvals, err := readLines(f.Approvals, "APPROVE line", protocol.Approve)
	job.Directives = slices.Concat(briefs, approvals, afters)
	for _, directive := range job.Directives {
		names := func(text string) bool { line, _ := protocol.ParseLine(text); return line.Epic.Is(directive.Epic) }
		if !slices.ContainsFunc(lines, names) {
			fmt.Fprintf(notes, "landbot: the %s line for %s applies to none of these READY lines\n", directive.Verb, directive.Epic)
		}
	}
	return job, err
}

// ToLand is ToCheck with a key to sign with. keyFile may be empty.
func (f Flags) ToLand(ctx context.Context, notes io.Writer, file *configfile.File, lines []string, keyFile string) (oneshot.Job, error) {
	job, err := f.ToCheck(ctx, notes, file, lines)
	if err != nil {
		return job, err
	}
	if job.Policy.Observe {
		return job, errors.New("this repository is in mode: observe, where nothing is pushed; use landbot check")
	}
	keyDir := job.Config.DataDir
	if job.Config.Path == "" && keyFile == "" {
		if keyDir, err = trust.UserKeyDir(); err != nil {
			return job, fmt.Errorf("give --key FILE: %w", err)
		}
		fmt.Fprintln(notes, "signing with", keys.DefaultPath(keyDir))
	}
	if job.Signer, err = keys.Signing(cmp.Or(keyFile, job.Config.SigningKeyFile), keyDir); err != nil {
		return job, err
	}
	return job, nil
}

// Terminal is standard error if a person is watching that, and otherwise nil.
func Terminal() io.Writer {
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb" {
		return os.Stderr
	}
	return nil
}

// Origin is the remote that check and land would use in this folder. It is empty if there is none.
func (f Flags) Origin(ctx context.Context) (git.Remote, error) {
	top, _ := f.checkout().PathToTop(ctx)
	return f.locate(ctx, top)
}

func (f Flags) checkout() *git.Repo { return git.Open(cmp.Or(f.Dir, ".")) }

// locate resolves the remote in this folder, since git will run in a mirror. It is empty if
// there is neither a flag nor an origin. top leads to the top of the checkout.
func (f Flags) locate(ctx context.Context, top string) (git.Remote, error) {
	remote, err := f.checkout().RemoteLocation(ctx, git.ParseRemote(cmp.Or(f.Remote, "origin")))
	if f.Remote == "" && remote.URL == "origin" {
		return git.Remote{}, err
	}
	path := remote.URL
	if path != f.Remote && !filepath.IsAbs(path) {
		path = filepath.Join(f.Dir, top, path) // where git looks for a named remote
	}
	if _, missing := os.Stat(path); err == nil && missing == nil {
		remote.URL, err = filepath.Abs(path)
	}
	return remote, err
}

// choosePolicy takes the config's entry, or with no config what the flags say.
func (f Flags) choosePolicy(file *configfile.File, job *oneshot.Job) (err error) {
	job.Base = refname.Short(f.Base)
	if !file.Present() {
		return f.standalone(file, job)
	}
	if job.Config, err = file.Load(); err != nil {
		return err
	}
	job.Repo = cmp.Or(f.Repo, reponame.Sole(job.Config), reponame.At(job.Remote.URL))
	entry := job.Config.Find(job.Repo, job.Base)
	if entry == nil {
		return fmt.Errorf("%s has no entry for the repository %q and the branch %q; choose one with --repo and --base", job.Config.Path, job.Repo, cmp.Or(job.Base, "*"))
	}
	job.Base = cmp.Or(job.Base, entry.Branches[0])
	if strings.Contains(job.Base, "*") {
		return fmt.Errorf("the first of branches is the pattern %q; name the branch with --base", job.Base)
	}
	job.Policy, err = entry.WithFlags(f.Scope, f.Fence)
	return err
}

func (f Flags) standalone(file *configfile.File, job *oneshot.Job) error {
	if len(f.Scope)+len(f.Fence)+len(f.Briefs) == 0 {
		return fmt.Errorf("there is no %s; give --config FILE, or say what may change with --scope PATTERN or --brief FILE", file.Path())
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	job.Config = &config.Config{DataDir: filepath.Join(cache, "landbot")}
	job.Repo, job.Base = cmp.Or(f.Repo, reponame.At(job.Remote.URL)), cmp.Or(job.Base, "main")
	job.Policy, err = config.Standalone(job.Repo, f.Scope, f.Fence)
	return err
}

// readLines reads the protocol lines of some kinds from files, each of which must hold one.
func readLines(files []string, what string, verbs ...protocol.Verb) ([]protocol.Line, error) {
	var all []protocol.Line
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		lines := slices.DeleteFunc(protocol.ParseText(string(text)), func(line protocol.Line) bool { return !slices.Contains(verbs, line.Verb) })
		if len(lines) == 0 {
			return nil, fmt.Errorf("%s holds no %s", file, what)
		}
		for _, line := range lines {
			if line.Fault != nil {
				return nil, fmt.Errorf("%s: %s %s", file, line.Fault.Cause, line.Fault.Fix)
			}
		}
		all = append(all, lines...)
	}
	return all, nil
}
