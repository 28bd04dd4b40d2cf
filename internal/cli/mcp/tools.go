package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"landbot/internal/cli/await"
	"landbot/internal/cli/configfile"
	"landbot/internal/cli/job"
	"landbot/internal/cli/oneshot"
	"landbot/internal/cli/submit"
	"landbot/internal/git"
	"landbot/internal/protocol"
	"landbot/internal/report"
)

// Work names an epic and its checkout.
type Work struct {
	Epic string `json:"epic" jsonschema:"the epic's id, such as wc-3"`
	Dir  string `json:"dir,omitempty" jsonschema:"the checkout; by default the folder in which the server was started"`
}

// Patience bounds the wait for a verdict.
type Patience struct {
	Seconds uint32 `json:"timeout_seconds,omitempty" jsonschema:"return the verdict waiting after this long; by default 30 minutes"`
}

func (s Server) waiting(patience Patience) await.Options {
	s.Wait.Timeout = cmp.Or(time.Duration(patience.Seconds)*time.Second, 30*time.Minute)
	return s.Wait
}

type submitInput struct {
	Work
	Command []string `json:"command" jsonschema:"the program that tests the work, and its arguments; or one line for the shell"`
	Base    string   `json:"base,omitempty" jsonschema:"the branch to land on, or another pull request's to stack on"`
	Title   string   `json:"title,omitempty" jsonschema:"of a new pull request"`
	After   []string `json:"after,omitempty" jsonschema:"the epics that must land first"`
	Results []string `json:"results,omitempty" jsonschema:"the ids under which the command is recorded, if a refusal asks for some"`
	Profile string   `json:"profile,omitempty" jsonschema:"the handoff's profile, which rules may match"`
	URL     string   `json:"url,omitempty" jsonschema:"the repository's web address, if origin does not tell it"`
	Print   bool     `json:"print,omitempty" jsonschema:"ask no forge: stop after the push, and return the READY line"`
	NoWait  bool     `json:"no_wait,omitempty" jsonschema:"stop after saying READY"`
	Patience
}

type submitOutput struct {
	submit.Summary
	Output string `json:"output,omitempty" jsonschema:"the end of the command's output, if it failed"`
}

func (s Server) submit(ctx context.Context, in submitInput, progress io.Writer) (submitOutput, string, error) {
	output := &tail{}
	result, err := submit.Run(ctx, submit.Options{
		Dir: in.Dir, Epic: in.Epic, Command: in.Command, Base: in.Base, Title: in.Title, After: in.After, Results: in.Results,
		Profile: in.Profile, URL: in.URL, Print: in.Print, NoWait: in.NoWait,
		Config: s.Config, Wait: s.waiting(in.Patience), Stdout: output, Stderr: output, Progress: progress,
	})
	if err != nil {
		return submitOutput{}, "", err
	}
	out := submitOutput{Summary: result.Summary()}
	if result.Stage == submit.Failed {
		out.Output = output.String()
	}
	return out, out.Output + strings.Join(append(result.Hints, result.Text()), "\n"), nil
}

type waitInput struct {
	URL string `json:"url" jsonschema:"of the pull request"`
	Patience
}

func (s Server) wait(ctx context.Context, in waitInput, progress io.Writer) (report.Verdict, string, error) {
	answer, err := await.Run(ctx, in.URL, s.waiting(in.Patience), progress)
	if await.Unanswered(answer) {
		return report.VerdictOf(answer), await.Standing(answer), err
	}
	return report.VerdictOf(answer), report.Plain(answer), err
}

type checkInput struct {
	Work
	Scope []string `json:"scope,omitempty" jsonschema:"patterns of the paths that may change, as --scope; needed where there is no landbot config"`
	Base  string   `json:"base,omitempty" jsonschema:"the branch to land on"`
}

func (s Server) check(ctx context.Context, in checkInput, progress io.Writer) (verdict report.Verdict, text string, err error) {
	epic, isID := protocol.ParseEpicID(strings.TrimSpace(in.Epic))
	if !isID {
		return verdict, "", fmt.Errorf("%q is not an epic's id, such as wc-3", in.Epic)
	}
	checkout, err := git.OpenWorktree(ctx, cmp.Or(in.Dir, "."))
	if err != nil {
		return verdict, "", err
	}
	head, err := checkout.CommitNamed(ctx, "HEAD")
	if err != nil || head == "" {
		return verdict, "", cmp.Or(err, errors.New("the checkout has no commit yet"))
	}
	file, own := &configfile.File{Flag: s.Config}, filepath.Join(checkout.Dir(), "landbot.yaml")
	if _, err := os.Stat(own); err == nil {
		file.Flag = cmp.Or(s.Config, own)
	}
	flags := job.Flags{Dir: checkout.Dir(), Base: in.Base, Scope: in.Scope}
	checking, err := flags.ToCheck(ctx, progress, file, []string{fmt.Sprintf("EPIC %s READY %s pending", epic, head)})
	if err != nil {
		return verdict, "", err
	}
	result := oneshot.Run(ctx, checking)[0]
	return report.VerdictOf(result.Answer), report.Plain(result.Answer), result.Err
}

type blockedInput struct {
	Work
	Reason string `json:"reason" jsonschema:"what you need, as a question that an owner can answer"`
	URL    string `json:"url,omitempty" jsonschema:"the repository's web address, if origin does not tell it"`
}

func (s Server) blocked(ctx context.Context, in blockedInput, progress io.Writer) (submit.Blockage, string, error) {
	said, err := submit.Block(ctx, submit.Options{Dir: in.Dir, Epic: in.Epic, URL: in.URL, Config: s.Config, Wait: s.Wait, Progress: progress}, in.Reason)
	return said, fmt.Sprintf("Said on %s: %s", said.URL, said.Line), err
}
