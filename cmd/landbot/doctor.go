package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"landbot/internal/cli/doctor"
	"landbot/internal/protocol/quote"
	"landbot/internal/report"
)

func doctorCommand(file *configFile) *cobra.Command {
	var (
		options   doctor.Options
		publicURL string
		asJSON    bool
	)
	cmd := &cobra.Command{
		Use:   "doctor [GIT_DIR]",
		Short: "Check the whole set-up, and print the fix for each fault",
		Long: "Check the config, git, keys, database, sandbox and forges and, given a repository's git directory,\n" +
			"its hook. It needs no running server and changes nothing. Exits 1 if any check fails.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				if options.GitDir != "" {
					return errors.New("name the git directory as an argument or with --git-dir, not both")
				}
				options.GitDir = args[0]
			}
			results, err := examine(cmd.Context(), file, options, publicURL)
			if err == nil {
				err = printDiagnosis(cmd.OutOrStdout(), results, asJSON)
			}
			if err == nil && !doctor.Healthy(results) {
				return exitStatus(exitRefused)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&options.GitDir, "git-dir", "", "also check the hook in this `GIT_DIR`")
	cmd.Flags().StringVar(&options.Repo, "repo", "", "check only the repository of this `NAME`")
	cmd.Flags().StringVar(&publicURL, "url", "", "`URL` at which the forge reaches landbot (default public_url, or http://<listen>)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	_ = cmd.RegisterFlagCompletionFunc("repo", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return configuredRepos(file), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

func examine(ctx context.Context, file *configFile, options doctor.Options, publicURL string) ([]doctor.Result, error) {
	cfg, err := file.load()
	if err != nil {
		return doctor.Unloadable(ctx, err), nil
	}
	if options.Repo != "" && len(entriesNaming(cfg, options.Repo)) == 0 {
		return nil, fmt.Errorf("%s has no entry for %q; give --repo OWNER/NAME", cfg.Path, options.Repo)
	}
	options.HookRepo = cmp.Or(options.Repo, soleRepoName(cfg))
	if absolute, _ := filepath.Abs(options.GitDir); options.HookRepo == "" && len(entriesNaming(cfg, repoNameAt(absolute))) > 0 {
		options.HookRepo = repoNameAt(absolute)
	}
	options.WebhookURL = func(forge string) (string, error) { return webhookAddress(cfg, publicURL, forge) }
	return doctor.Examine(ctx, cfg, options), nil
}

func printDiagnosis(out io.Writer, results []doctor.Result, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(struct {
			OK     bool            `json:"ok"`
			Checks []doctor.Result `json:"checks"`
		}{doctor.Healthy(results), results})
	}
	counts := map[doctor.Status]int{}
	for _, result := range results {
		counts[result.Status]++
		label := string(result.Status)
		if result.Status == doctor.Fail {
			label = "FAIL"
		}
		fmt.Fprintf(out, "%-8s %s\n", label, quote.OneLine(strings.TrimSpace(result.Subject+" "+result.Check)+": "+result.Detail))
		if result.Fix != "" {
			fmt.Fprintf(out, "%-8s fix: %s\n", "", quote.OneLine(result.Fix))
		}
	}
	_, err := fmt.Fprintf(out, "\n%d ok, %s, %d unknown, %s.\n",
		counts[doctor.OK], report.Count(counts[doctor.Warning], "warning"), counts[doctor.Unknown], report.Count(counts[doctor.Fail], "fault"))
	return err
}
