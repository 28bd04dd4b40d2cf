package starter

import (
	"fmt"
	"io"
	"strings"

	"landbot/internal/config"
	"landbot/internal/protocol/quote"
)

func printFirstSteps(out io.Writer, path string, s config.Starter, projects []project) {
	steps := []string{"Narrow its rule, and list your check scripts under fence.", gateStep(path, s.Gated, projects)}
	fmt.Fprintf(out, "Wrote %s for %s, branch %s. Next:\n", path, s.Repo, s.Branch)
	for i, step := range append(steps, forgeSteps(s)...) {
		fmt.Fprintf(out, "  %d. %s\n", i+1, step)
	}
	fmt.Fprintln(out, "The undo and files guards are on.")
}

// forgeSteps leads from the config to a guarded branch.
func forgeSteps(s config.Starter) []string {
	const (
		check = "Run `landbot config check`."
		start = "Run `landbot doctor --rehearse`, then `landbot serve`."
	)
	var reach []string
	if s.PublicURL == "" {
		reach = []string{"Unless the forge is on this machine, set listen and public_url so that it can reach landbot."}
	}
	switch isApp := s.Kind.Product().IsApp(); {
	case s.Hosted && isApp:
		return append(reach, "Set LANDBOT_PRIVATE_KEY and LANDBOT_WEBHOOK_SECRET to the App's key and webhook secret.",
			"Run `landbot setup`: it makes the ruleset that lets only the App push to the branch.", start)
	case s.Hosted:
		return append(reach, "Set LANDBOT_TOKEN to a token of landbot's own account, and LANDBOT_WEBHOOK_SECRET to a long random text.",
			"Run `landbot setup` with a repository admin's token in LANDBOT_SETUP_TOKEN: it adds the webhook, and protects the branch.",
			"Install the hook on the forge's machine, as the user that runs the forge:\n"+
				"       landbot key | ssh HOST sudo -u git landbot hook install --key /dev/stdin "+quote.Shell("ROOT/"+strings.ToLower(s.Repo)+".git"),
			start)
	case isApp:
		return []string{check, "To run the bot, make its App with `landbot setup`, then fill in forges, forge and workers, which are comments for now."}
	}
	return []string{
		check, "Judge a line with `landbot check 'EPIC <id> READY <sha> pending'`.", "Guard the branch with `landbot hook install GIT_DIR`, where the remote is kept.",
		"To run the bot, fill in forges, forge and workers, which are comments for now.",
	}
}

func gateStep(path string, gated bool, projects []project) string {
	var names []string
	for _, p := range projects {
		names = append(names, p.describe())
	}
	found := "Found " + strings.Join(names, ", and ") + ".\n    "
	switchOn := fmt.Sprintf("install bubblewrap, and delete each %s:\n       sed -i 's/^%[1]s//' %s", config.ProposalMark, quote.Shell(path))
	switch {
	case len(projects) == 0:
		return "Found no Go, Python or Node project here.\n     To test each merge, put your own command under gate, " + switchOn
	case gated:
		return found + " The gate and the tests check are on: read them, and install bubblewrap."
	}
	return found + " To switch on the proposed gate and tests check, read them, " + switchOn
}
