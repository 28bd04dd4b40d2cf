package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"landbot/internal/cli/installhook"
	"landbot/internal/cli/reponame"
	"landbot/internal/config"
	"landbot/internal/git/refname"
	"landbot/internal/record"
	"landbot/internal/record/hook"
)

const hookCheck = "hook"

// inspectHooks compares the repositories' hooks with the config. key is nil if there is none yet.
func inspectHooks(ctx context.Context, cfg *config.Config, key ssh.PublicKey, options Options) ([]Result, []installhook.Target) {
	if len(options.GitDirs) == 0 {
		return []Result{unknown(hookCheck, "not examined", "Where the repository is kept, run `landbot doctor GIT_DIR`. github.com has no hooks.")}, nil
	}
	var results []Result
	targets, err := installhook.Find(ctx, cfg, options.GitDirs, options.Repo)
	if err != nil {
		results = append(results, failed(hookCheck, err.Error(), "Name the server's bare repository, and run doctor as the user that owns it."))
	}
	for _, target := range targets {
		results = append(results, inspectHook(cfg, key, target)...)
	}
	return results, targets
}

func inspectHook(cfg *config.Config, key ssh.PublicKey, target installhook.Target) []Result {
	state, repo := target.Hook, target.Repo
	entries := reponame.Entries(cfg, repo)
	install := "landbot hook install " + target.GitDir + " --repo "
	switch {
	case len(entries) == 0:
		install += "OWNER/NAME"
	case observesOnly(entries):
		install += repo + " --warn"
	default:
		install += repo
	}
	install = "Run `" + install + "`."
	var results []Result
	switch {
	case !state.Installed:
		results = []Result{failed(hookCheck, "landbot's hook is not installed at "+state.Path, install)}
	case !state.Executable:
		results = []Result{failed(hookCheck, state.Path+", or the dispatcher that runs it, is not executable, so git skips it", "chmod +x "+state.Path)}
	}
	if state.Installed {
		for _, fault := range hookFaults(state, repo, entries, key) {
			results = append(results, failed(hookCheck, fault, install))
		}
		if len(entries) > 0 && cfg.Forges[entries[0].Forge].Kind.Product().HookFolderOnly && !state.InFolder() {
			results = append(results, failed(hookCheck, "the forge never runs "+state.Path+", but only the files in pre-receive.d", install))
		}
	}
	if len(results) == 0 {
		results = append(results, passed(hookCheck, fmt.Sprintf("%s is executable, trusts this key, and covers %s", state.Path, strings.Join(state.Branches, ", "))))
	}
	if state.Installed && !state.Current() {
		results = append(results, warned(hookCheck, "its program is stale: it comes from another build of landbot than this one", install))
	}
	for _, trusted := range state.Keys {
		if key != nil && record.HasKey(state.Keys, key) && !record.HasKey(append([]ssh.PublicKey{key}, cfg.TrustedKeys...), trusted) {
			results = append(results, warned(hookCheck, "it also trusts "+ssh.FingerprintSHA256(trusted)+", which the config does not name", install))
		}
	}
	for i := range results {
		results[i].Subject = repo
	}
	return results
}

func observesOnly(entries []config.Repo) bool {
	return !slices.ContainsFunc(entries, func(entry config.Repo) bool { return !entry.Observe })
}

func hookFaults(state hook.State, repo string, entries []config.Repo, key ssh.PublicKey) []string {
	if state.Problem != "" {
		return []string{state.Problem}
	}
	if len(entries) == 0 {
		return []string{"it is installed for " + state.Repo + ", which the config does not name"}
	}
	var faults []string
	if !strings.EqualFold(state.Repo, repo) {
		faults = append(faults, fmt.Sprintf("it takes records for %s, and landbot writes them for %s", state.Repo, repo))
	}
	if key == nil || !record.HasKey(state.Keys, key) {
		faults = append(faults, "it does not trust this config's signing key, so it refuses every landing")
	}
	if state.Warn && !observesOnly(entries) {
		faults = append(faults, "it only warns, so anyone with write access can push past landbot")
	}
	if !state.Warn && observesOnly(entries) {
		faults = append(faults, "it enforces while landbot only observes, so nothing can land")
	}
	for _, entry := range entries {
		for _, branch := range entry.Branches {
			if !refname.Protected(state.Branches, refname.Branch(branch)) {
				faults = append(faults, "it does not protect the branch "+branch)
			}
		}
		for _, tag := range entry.ProtectedTags {
			if !refname.Matches(refname.Tags, state.Tags, refname.Tags+refname.Short(tag)) {
				faults = append(faults, "it does not protect the tag "+tag)
			}
		}
		for _, override := range entry.OverrideKeys {
			if !record.HasKey(state.OverrideKeys, override) {
				faults = append(faults, "it does not trust the override key "+ssh.FingerprintSHA256(override))
			}
		}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}
