// Package starter is `landbot init`: it writes a first config.
package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"landbot/internal/config"
)

// Write completes s from this checkout, writes it to path, and prints what to do next.
func Write(ctx context.Context, out io.Writer, path string, s config.Starter) error {
	here, err := findCheckout(ctx)
	if err != nil {
		return err
	}
	if err := completeStarter(&s, here); err != nil {
		return err
	}
	// Test runners pass over a folder that starts with a dot, should the config lie in the checkout.
	cache, err := filepath.Abs(filepath.Join(filepath.Dir(path), "landbot-data", ".cache"))
	if err != nil {
		return err
	}
	var projects []project
	if here.mayBe(s.Repo) {
		projects = findProjects(os.DirFS(here.top), thisMachine(ctx, here.top, cache))
	}
	if s.Gated && len(projects) == 0 {
		return fmt.Errorf("--gate found no Go, Python, Node or make project of %s here; run init in its checkout, or leave --gate out", s.Repo)
	}
	s.Proposal = propose(projects)
	text, err := s.Render()
	if err != nil {
		return err
	}
	if err := writeFirstConfig(path, text); err != nil {
		return err
	}
	printFirstSteps(out, path, s, projects)
	return nil
}

func writeFirstConfig(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and init never overwrites; edit it, or name another file with --config", path)
	} else if err != nil {
		return err
	}
	_, err = out.Write(text)
	return errors.Join(err, out.Close())
}

func printFirstSteps(out io.Writer, path string, s config.Starter, projects []project) {
	steps := []string{"Narrow its rule, and list your check scripts under fence.", gateStep(path, s.Gated, projects)}
	switch {
	case s.Hosted && !s.Kind.Product().IsApp():
		steps = append(steps, "Set LANDBOT_TOKEN to a token of landbot's own Gitea account, and LANDBOT_WEBHOOK_SECRET to a long random text.")
	case s.Hosted:
		steps = append(steps, "Set LANDBOT_PRIVATE_KEY and LANDBOT_WEBHOOK_SECRET to the App's key and webhook secret.")
	}
	steps = append(steps, "Run `landbot config check`.")
	switch {
	case s.Hosted && !s.Kind.Product().IsApp():
		steps = append(steps, "Unless Gitea is on this machine, set listen and public_url so that it can reach landbot.",
			"Run `landbot setup` with a repository admin's token in LANDBOT_SETUP_TOKEN, then `landbot serve`.")
	case s.Hosted:
		steps = append(steps, "Run `landbot setup` to prepare the forge, then `landbot serve`.")
	case s.Kind.Product().IsApp():
		steps = append(steps, "To run the bot, make its App with `landbot setup`, then fill in forges, forge and workers, which are comments for now.")
	default:
		steps = append(steps, "Judge a line with `landbot check 'EPIC <id> READY <sha> pending'`.",
			"To run the bot, fill in forges, forge and workers, which are comments for now.")
	}
	fmt.Fprintf(out, "Wrote %s for %s, branch %s. Next:\n", path, s.Repo, s.Branch)
	for i, step := range steps {
		fmt.Fprintf(out, "  %d. %s\n", i+1, step)
	}
	fmt.Fprintln(out, "The undo and files guards are on.")
}

func gateStep(path string, gated bool, projects []project) string {
	var names []string
	for _, p := range projects {
		names = append(names, p.describe())
	}
	found := "Found " + strings.Join(names, ", and ") + ".\n    "
	switchOn := fmt.Sprintf("install bubblewrap, and delete each %s:\n       sed -i 's/^%[1]s//' %s", config.ProposalMark, shellWord(path))
	switch {
	case len(projects) == 0:
		return "Found no Go, Python or Node project here.\n     To test each merge, put your own command under gate, " + switchOn
	case gated:
		return found + " The gate and the tests check are on: read them, and install bubblewrap."
	}
	return found + " To switch on the proposed gate and tests check, read them, " + switchOn
}

var plainWord = regexp.MustCompile(`^[\w./][\w./-]*$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
