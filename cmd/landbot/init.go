package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"landbot/internal/config"
	"landbot/internal/git"
)

func newInitCommand(file *configFile) *cobra.Command {
	var starter config.Starter
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first config",
		Long: "Write a short, commented config; never over an existing one. What the flags leave out is taken from\n" +
			"control-room.json and this checkout's origin. Without --workers the forge is left as a comment, and the\n" +
			"config serves check and land.",
		Example: "  landbot init --forge gitea --url https://git.example.com --repo acme/wordcount --workers alice,bob --owners dave",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := completeStarter(cmd.Context(), &starter); err != nil {
				return err
			}
			text, err := starter.Render()
			if err != nil {
				return err
			}
			if err := writeFirstConfig(file.path(), text); err != nil {
				return err
			}
			printFirstSteps(cmd.OutOrStdout(), file.path(), starter)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&starter.Kind), "forge", "", "the forge's `KIND`: gitea or github (default: guessed from its URL)")
	flags.StringVar(&starter.URL, "url", "", "the forge's `URL` (default: the origin's server)")
	flags.Int64Var(&starter.AppID, "app-id", 0, "the GitHub App's `ID`")
	flags.StringVar(&starter.Repo, "repo", "", "the repository's `NAME`, as owner/name (default: the origin's)")
	flags.StringVar(&starter.Branch, "branch", "", "the integration `BRANCH` (default: control-room.json's, or main)")
	flags.StringSliceVar(&starter.Workers, "workers", nil, "`LOGINS` or teams whose READY counts")
	flags.StringSliceVar(&starter.Coordinators, "coordinators", nil, "`LOGINS` or teams who write briefs")
	flags.StringSliceVar(&starter.Owners, "owners", nil, "`LOGINS` or teams who approve fenced changes")
	return cmd
}

func completeStarter(ctx context.Context, s *config.Starter) error {
	if err := readControlRoom(s); err != nil {
		return err
	}
	var origin string
	if remote, err := git.FromEnvironment().RemoteLocation(ctx, git.ParseRemote("origin")); err == nil {
		origin = remote.URL // outside a checkout there is just nothing to guess from
	}
	server, repo := splitOrigin(origin)
	s.Kind = config.ForgeKind(strings.ToLower(string(s.Kind)))
	if s.Kind == "" {
		s.Kind = config.Gitea
		if s.AppID != 0 || strings.Contains(strings.ToLower(cmp.Or(s.URL, server)), "github") {
			s.Kind = config.GitHub
		}
	}
	s.URL, s.Repo = cmp.Or(s.URL, server), cmp.Or(s.Repo, repo)
	s.Hosted = len(s.Workers) > 0 && (s.Kind == config.Gitea || s.AppID != 0)
	switch {
	case s.Kind == config.GitHub:
		s.URL = cmp.Or(s.URL, "https://github.com")
	case s.Kind != config.Gitea:
		return errors.New("--forge must be gitea or github")
	case s.AppID != 0:
		return errors.New("--app-id is for --forge github only")
	}
	if s.Hosted && (s.URL == "" || s.Repo == "") {
		return errors.New("no origin here names the forge and repository; give --url and --repo")
	}
	s.URL, s.Repo, s.Branch = cmp.Or(s.URL, "https://git.example.com"), cmp.Or(s.Repo, "owner/repo"), cmp.Or(s.Branch, "main")
	return nil
}

// readControlRoom takes the two keys that the protocol's own scripts read, from this folder or
// the top of its checkout.
func readControlRoom(s *config.Starter) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			dir = at
			break
		}
	}
	data, err := os.ReadFile("control-room.json")
	if errors.Is(err, fs.ErrNotExist) {
		data, err = os.ReadFile(filepath.Join(dir, "control-room.json"))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	settings := struct {
		Branch string `json:"integration_branch"`
		Prefix string `json:"branch_prefix"`
	}{Prefix: "claude/"} // the protocol's default
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &settings); err != nil {
		return fmt.Errorf("control-room.json: %w", err)
	}
	s.Branch, s.BranchPrefix = cmp.Or(s.Branch, settings.Branch), settings.Prefix
	return nil
}

var (
	webOrigin = regexp.MustCompile(`^(https?://)(?:[^/]*@)?(.+)/([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
	sshOrigin = regexp.MustCompile(`^(?:ssh://)?(?:[^/@]+@)?([\w.-]+)(?::[0-9]+/|:|/)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)
)

// splitOrigin guesses a forge's URL and a repository's name from a remote's address.
func splitOrigin(origin string) (server, repo string) {
	if parts := webOrigin.FindStringSubmatch(origin); parts != nil {
		return parts[1] + parts[2], parts[3]
	}
	if parts := sshOrigin.FindStringSubmatch(origin); parts != nil && strings.Contains(origin, ":") {
		return "https://" + parts[1], parts[2]
	}
	return "", ""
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

func printFirstSteps(out io.Writer, path string, s config.Starter) {
	steps := []string{"Narrow its rule, and list your check scripts under fence."}
	switch {
	case s.Hosted && s.Kind == config.Gitea:
		steps = append(steps, "Set LANDBOT_TOKEN to a token of landbot's own Gitea account, and LANDBOT_WEBHOOK_SECRET to a long random text.")
	case s.Hosted:
		steps = append(steps, "Set LANDBOT_PRIVATE_KEY and LANDBOT_WEBHOOK_SECRET to the App's key and webhook secret.")
	}
	steps = append(steps, "Run `landbot config check`.")
	switch {
	case s.Hosted && s.Kind == config.Gitea:
		steps = append(steps, "Unless Gitea is on this machine, set listen and public_url so that it can reach landbot.",
			"Run `landbot setup` with a repository admin's token in LANDBOT_SETUP_TOKEN, then `landbot serve`.")
	case s.Hosted:
		steps = append(steps, "Run `landbot setup` to prepare the forge, then `landbot serve`.")
	case s.Kind == config.GitHub:
		steps = append(steps, "To run the bot, make its App with `landbot setup`, then fill in forges, forge and workers, which are comments for now.")
	default:
		steps = append(steps, "Judge a line with `landbot check 'EPIC <id> READY <sha> pending'`.",
			"To run the bot, fill in forges, forge and workers, which are comments for now.")
	}
	fmt.Fprintf(out, "Wrote %s for %s, branch %s. Next:\n", path, s.Repo, s.Branch)
	for i, step := range steps {
		fmt.Fprintf(out, "  %d. %s\n", i+1, step)
	}
}
