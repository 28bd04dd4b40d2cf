package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"landbot/internal/cli/configfile"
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

// Verify prints a finding for each branch, and reports whether all of them hold.
func Verify(ctx context.Context, out io.Writer, file *configfile.File, o Options) (ok bool, err error) {
	c, err := o.open(ctx, file)
	if err != nil {
		return false, err
	}
	if len(c.settings.Keys) == 0 {
		return false, errors.New("no key to trust; give --key FILE with what landbot key prints on the server, or its --config")
	}
	found, err := c.verify(ctx, !o.Named && o.Since == "")
	if err != nil {
		return false, err
	}
	ok = true
	for _, v := range found {
		v.OK = len(v.Problems) == 0
		ok = ok && v.OK
		if !o.JSON {
			v.print(out)
		} else if err := json.NewEncoder(out).Encode(v); err != nil {
			return false, err
		}
	}
	return ok, nil
}

func (c *clone) verify(ctx context.Context, withTags bool) ([]verification, error) {
	var (
		found    []verification
		first    *audit.Entry // the oldest commit that claims a record
		firstTip object.ID
	)
	for _, branch := range c.branches {
		v := verification{Repo: c.settings.Repo, Branch: branch.name, Tip: branch.tip, Problems: []verifyProblem{}}
		entries, err := c.history(ctx, branch)
		if errors.Is(err, audit.ErrRewritten) {
			v.Problems = append(v.Problems, verifyProblem{Commit: c.since, Problem: err.Error()})
		} else if err != nil {
			return nil, err
		}
		if len(entries) > 0 && (first == nil || entries[0].Time.Before(first.Time)) {
			first, firstTip = &entries[0], branch.tip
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
	if !withTags || first == nil {
		return found, nil
	}
	stray, err := audit.StrayTags(ctx, c.repo, c.settings.Tags, c.tips)
	if err == nil {
		stray, err = audit.SinceFirst(ctx, c.repo, stray, *first, firstTip)
	}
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
