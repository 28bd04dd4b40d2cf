package submit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/cli/await"
	"landbot/internal/git/refname"
	"landbot/internal/protocol"
)

const (
	defaultResult = "test"
	afterNothing  = "none"
)

// Options says what to submit. Only Epic and Command are needed.
type Options struct {
	Dir     string // in the checkout; the command runs there, and files are named from there. Empty: this process's
	Epic    string
	Command []string // a program and its arguments, or one line for sh

	Base    string   // the branch to land on, or another open pull request's
	Title   string   // of a new pull request
	After   []string // ids, each alone or with commas between; or none
	URL     string   // of the repository to land in, or of its forge
	Print   bool     // stop after the push, and ask no forge
	NoWait  bool     // stop after READY
	Results []string // the ids under which the command is recorded
	Profile string

	HandoffDir, RunsDir string // from the checkout's top
	Config              string // a landbot config; empty: landbot.yaml, if there is one

	// Wait holds the token's file, and says how to wait. Its Timeout bounds only the waiting.
	Wait await.Options

	// A writer that is nil discards. No two are written to at once.
	Stdout, Stderr io.Writer // the command's, as it runs
	Progress       io.Writer // a line for each step
}

// tidied checks the options, and fills in their defaults.
func (o Options) tidied() (_ Options, err error) {
	o.Epic, o.Base = strings.TrimSpace(o.Epic), refname.Short(strings.TrimSpace(o.Base))
	if _, ok := protocol.ParseEpicID(o.Epic); !ok {
		return o, fmt.Errorf("%q is not an epic's id, such as wc-3, wc-3.1 or CR-8", o.Epic)
	}
	if o.After, err = afterList(protocol.EpicID(o.Epic), o.After); err != nil {
		return o, err
	}
	o.Results = commaList(o.Results)
	if len(o.Results) == 0 {
		o.Results = []string{defaultResult}
	}
	for _, folder := range []*string{&o.HandoffDir, &o.RunsDir} {
		if *folder == "" {
			continue
		}
		*folder = path.Clean(*folder)
		if !holdsEvidence(*folder) {
			return o, fmt.Errorf("%q is no folder inside the repository; give --handoff-dir and --runs-dir from its top", *folder)
		}
	}
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return o, err
	}
	for _, file := range []*string{&o.Config, &o.Wait.TokenFile} {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(o.Dir, *file)
		}
	}
	o.Stdout, o.Stderr, o.Progress = cmp.Or(o.Stdout, io.Discard), cmp.Or(o.Stderr, io.Discard), cmp.Or(o.Progress, io.Discard)
	o.Wait.Interval = cmp.Or(o.Wait.Interval, await.DefaultInterval)
	return o, o.Wait.Check()
}

// afterList reads the ids as landbot will read their line, so that a slip shows before the tests run.
func afterList(epic protocol.EpicID, given []string) ([]string, error) {
	if len(given) == 0 {
		return nil, nil
	}
	lines := protocol.ParseText(afterLine(epic, strings.Fields(strings.Join(given, " "))))
	switch {
	case len(lines) != 1 || lines[0].Verb != protocol.After:
		return nil, errors.New("--after needs an epic's id, or none")
	case lines[0].Fault != nil:
		return nil, errors.New("--after: " + lines[0].Fault.Cause)
	case slices.ContainsFunc(lines[0].After, epic.Is):
		return nil, fmt.Errorf("--after: %s cannot land after itself", epic)
	}
	return needsOf(lines[0]), nil
}

// needsOf lists what an AFTER line names, as Options.After has it.
func needsOf(line protocol.Line) (ids []string) {
	if len(line.After) == 0 {
		return []string{afterNothing}
	}
	for _, id := range line.After {
		ids = append(ids, string(id))
	}
	return ids
}

// commaList splits at commas, and drops blanks and repeats.
func commaList(given []string) (words []string) {
	for word := range strings.SplitSeq(strings.Join(given, ","), ",") {
		word = strings.TrimSpace(word)
		if word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// holdsEvidence reports whether submit may write to a folder, whoever named it.
func holdsEvidence(folder string) bool {
	return filepath.IsLocal(folder) && !slices.Contains(strings.Split(strings.ToLower(folder), "/"), ".git")
}
