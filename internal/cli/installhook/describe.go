package installhook

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"landbot/internal/record/hook"
)

// describe prints what a hook holds and, if there was one before, how that has changed.
func describe(out io.Writer, before, after hook.State) {
	fmt.Fprintln(out, "Installed", after.Path)
	was := rows(before.Settings)
	var changes []string
	for i, row := range rows(after.Settings) {
		if len(row.values) > 0 {
			fmt.Fprintf(out, "  %-13s %s\n", row.label, strings.Join(row.values, row.separator))
		}
		changes = slices.Concat(changes, row.without("added", was[i]), was[i].without("removed", row))
	}
	if before.Warn && !after.Warn {
		changes = append(changes, "it now enforces")
	}
	switch {
	case !before.Installed:
	case len(changes) == 0 && before.Warn == after.Warn:
		fmt.Fprintln(out, "Its settings are unchanged.")
	case len(changes) > 0:
		fmt.Fprintf(out, "Changed: %s.\n", strings.Join(changes, "; "))
	}
	if after.Warn {
		fmt.Fprintln(out, "The hook only warns. Install it again without --warn to enforce.")
	}
}

type row struct {
	label, singular string
	values          []string
	separator       string
}

func rows(s hook.Settings) []row {
	keys := func(label string, keys []ssh.PublicKey) row {
		prints := row{label: label, singular: label, separator: fmt.Sprintf("\n  %-13s ", label)}
		for _, key := range keys {
			prints.values = append(prints.values, ssh.FingerprintSHA256(key))
		}
		return prints
	}
	return []row{
		{"repository", "repository", strings.Fields(s.Repo), ""}, {"branches", "branch", s.Branches, ", "}, {"tags", "tag", s.Tags, ", "},
		keys("key", s.Keys), keys("override key", s.OverrideKeys),
	}
}

// without words each value that the other row lacks.
func (r row) without(verb string, other row) (changes []string) {
	for _, value := range r.values {
		if !slices.Contains(other.values, value) {
			changes = append(changes, fmt.Sprintf("%s the %s %s", verb, r.singular, value))
		}
	}
	return changes
}
