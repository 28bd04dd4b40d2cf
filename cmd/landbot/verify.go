package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"landbot/internal/git/object"
	"landbot/internal/record/audit"
)

// verification is verify's finding on one branch, or on the protected tags.
type verification struct {
	Repo     string          `json:"repo"`
	Branch   string          `json:"branch,omitzero"`
	Tip      object.ID       `json:"tip,omitzero"`
	OK       bool            `json:"ok"`
	Verified int             `json:"verified"`
	Problems []verifyProblem `json:"problems"`
}

type verifyProblem struct {
	Commit  object.ID `json:"commit"`
	Subject string    `json:"subject,omitzero"`
	Tag     string    `json:"tag,omitzero"`
	Problem string    `json:"problem"`
}

func verifyCommand(file *configFile) *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "verify [BRANCH]",
		Short: "Check, offline, that every commit on the protected branches has a valid record",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			clone, err := flags.open(cmd.Context(), file, args)
			if err != nil {
				return err
			}
			if len(clone.settings.Keys) == 0 {
				return errors.New("no key to trust; give --key FILE with what landbot key prints on the server, or its --config")
			}
			found, err := clone.verify(cmd.Context(), len(args) == 0 && flags.since == "")
			if err != nil {
				return err
			}
			var status error
			for _, v := range found {
				v.OK = len(v.Problems) == 0
				if !v.OK {
					status = exitStatus(exitRefused)
				}
				if !flags.json {
					v.print(cmd.OutOrStdout())
				} else if err := json.NewEncoder(cmd.OutOrStdout()).Encode(v); err != nil {
					return err
				}
			}
			return status
		},
	}
	flags.register(cmd)
	return cmd
}

func (c *auditedClone) verify(ctx context.Context, withTags bool) ([]verification, error) {
	var found []verification
	for _, branch := range c.branches {
		v := verification{Repo: c.settings.Repo, Branch: branch.name, Tip: branch.tip, Problems: []verifyProblem{}}
		entries, err := c.history(ctx, branch)
		if errors.Is(err, audit.ErrRewritten) {
			v.Problems = append(v.Problems, verifyProblem{Commit: c.since, Problem: err.Error()})
		} else if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.Problem == "" {
				v.Verified++
			} else {
				v.Problems = append(v.Problems, verifyProblem{Commit: entry.Commit, Subject: entry.Subject, Problem: entry.Problem})
			}
		}
		found = append(found, v)
	}
	if !withTags {
		return found, nil
	}
	stray, err := audit.StrayTags(ctx, c.repo, c.settings.Tags, c.tips)
	tags := verification{Repo: c.settings.Repo}
	for _, tag := range stray {
		problem := "the tag " + tag.Name + " is not on a protected branch's first-parent chain"
		tags.Problems = append(tags.Problems, verifyProblem{Commit: tag.Target, Tag: tag.Name, Problem: problem})
	}
	if len(stray) > 0 {
		found = append(found, tags)
	}
	return found, err
}

func (v verification) print(out io.Writer) {
	switch {
	case v.Branch == "":
		fmt.Fprintf(out, "Protected tags: FAILED, %d stray.\n", len(v.Problems))
	case !v.OK:
		fmt.Fprintf(out, "%s at %s: FAILED, %d valid and %d not.\n", v.Branch, v.Tip.Short(), v.Verified, len(v.Problems))
	case v.Verified == 0:
		fmt.Fprintf(out, "%s at %s: there is no landing to verify.\n", v.Branch, v.Tip.Short())
	default:
		fmt.Fprintf(out, "%s at %s: OK, every commit has a valid record for %s (%d verified).\n", v.Branch, v.Tip.Short(), withoutControls(v.Repo), v.Verified)
	}
	for _, p := range v.Problems {
		fmt.Fprintf(out, "  %s %s\n    %s\n", p.Commit, withoutControls(p.Subject), p.Problem)
	}
}
