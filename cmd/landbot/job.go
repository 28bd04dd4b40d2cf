package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"landbot/internal/cli/oneshot"
	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/git/refname"
	"landbot/internal/protocol"
)

// jobFlags are the flags that check and land share.
type jobFlags struct {
	remote, repo, base, user               string
	heads, briefs, approvals, scope, fence []string
	json                                   bool
}

func (f *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.remote, "remote", "", "the repository's `URL` or path (default: this checkout's origin, else the forge's)")
	flags.StringVar(&f.repo, "repo", "", "the repository's `NAME` in the config (default: the only entry)")
	flags.StringArrayVar(&f.heads, "head", nil, "the `BRANCH` that holds the work, once or for each line (default: the brief's, else the handoff's)")
	flags.StringVar(&f.base, "base", "", "land on this `BRANCH` (default: the first of branches)")
	flags.StringVar(&f.user, "user", "", "the author's `LOGIN`, for rules that name a user (default: the pull request's, on a forge)")
	flags.StringArrayVar(&f.briefs, "brief", nil, "take the scope from the brief and grants in `FILE` (repeatable)")
	flags.StringArrayVar(&f.approvals, "approval", nil, "read an owner's APPROVE line from `FILE` (repeatable)")
	flags.StringArrayVar(&f.scope, "scope", nil, "allow the paths that match `PATTERN`, in place of the config's rules (repeatable)")
	flags.StringArrayVar(&f.fence, "fence", nil, "also fence the paths that match `PATTERN` (repeatable)")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each line")
}

func (f *jobFlags) job(cmd *cobra.Command, file *configFile, lines []string) (job oneshot.Job, err error) {
	// A shell splits a line that was pasted without quotes.
	if len(lines) > 1 && strings.EqualFold(lines[0], "EPIC") {
		lines = []string{strings.Join(lines, " ")}
	}
	job = oneshot.Job{Lines: lines, User: f.user, Progress: cmd.ErrOrStderr()}
	if len(f.heads) > 1 && len(f.heads) != len(lines) {
		return job, fmt.Errorf("give --head once, or once for each of the %d lines", len(lines))
	}
	for _, head := range f.heads {
		job.Heads = append(job.Heads, refname.Short(head))
	}
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		job.Clone = os.Stderr
	}
	if job.Remote, err = f.locate(cmd.Context()); err != nil {
		return job, err
	}
	if err := f.choosePolicy(file, &job); err != nil {
		return job, err
	}
	if job.Remote.URL == "" && job.Policy.Forge == "" {
		return job, errors.New("this is no checkout with an origin; give --remote URL")
	}
	briefs, err := readLines(f.briefs, "brief or GRANT line", protocol.Brief, protocol.Grant)
	if err != nil {
		return job, err
	}
	approvals, err := readLines(f.approvals, "APPROVE line", protocol.Approve)
	job.Directives = append(briefs, approvals...)
	for _, directive := range job.Directives {
		names := func(text string) bool { line, _ := protocol.ParseLine(text); return line.Epic.Is(directive.Epic) }
		if !slices.ContainsFunc(lines, names) {
			fmt.Fprintf(cmd.ErrOrStderr(), "landbot: the %s line for %s applies to none of these READY lines\n", directive.Verb, directive.Epic)
		}
	}
	return job, err
}

// locate resolves the remote in this folder, since git will run in a mirror. It is empty if
// there is neither a flag nor an origin.
func (f *jobFlags) locate(ctx context.Context) (git.Remote, error) {
	remote, err := git.Open(".").RemoteLocation(ctx, git.ParseRemote(cmp.Or(f.remote, "origin")))
	if f.remote == "" && remote.URL == "origin" {
		return git.Remote{}, err
	}
	if _, missing := os.Stat(remote.URL); err == nil && missing == nil {
		remote.URL, err = filepath.Abs(remote.URL)
	}
	return remote, err
}

// choosePolicy takes the config's entry, or with no config what the flags say.
func (f *jobFlags) choosePolicy(file *configFile, job *oneshot.Job) (err error) {
	job.Base = refname.Short(f.base)
	if !file.present() {
		return f.standalone(file, job)
	}
	if job.Config, err = file.load(); err != nil {
		return err
	}
	job.Repo = cmp.Or(f.repo, soleRepoName(job.Config), repoNameAt(job.Remote.URL))
	entry := job.Config.Find(job.Repo, job.Base)
	if entry == nil {
		return fmt.Errorf("%s has no entry for the repository %q and the branch %q; choose one with --repo and --base", job.Config.Path, job.Repo, cmp.Or(job.Base, "*"))
	}
	job.Base = cmp.Or(job.Base, entry.Branches[0])
	if strings.Contains(job.Base, "*") {
		return fmt.Errorf("the first of branches is the pattern %q; name the branch with --base", job.Base)
	}
	job.Policy, err = entry.WithFlags(f.scope, f.fence)
	return err
}

func (f *jobFlags) standalone(file *configFile, job *oneshot.Job) error {
	if len(f.scope)+len(f.fence)+len(f.briefs) == 0 {
		return fmt.Errorf("there is no %s; give --config FILE, or say what may change with --scope PATTERN or --brief FILE", file.path())
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	job.Config = &config.Config{DataDir: filepath.Join(cache, "landbot")}
	job.Repo, job.Base = cmp.Or(f.repo, repoNameAt(job.Remote.URL)), cmp.Or(job.Base, "main")
	job.Policy, err = config.Standalone(job.Repo, f.scope, f.fence)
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
