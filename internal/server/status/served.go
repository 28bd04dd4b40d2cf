package status

import (
	"cmp"
	"strings"

	"golang.org/x/crypto/ssh"

	"landbot/internal/bot"
	"landbot/internal/protocol/quote"
)

// ReposOf lists the repositories that a bot serves.
func ReposOf(b *bot.Bot) []Repo {
	var repos []Repo
	signing := keyFlags("--key", b.Config().HistoryKeys(b.PublicKey()))
	for _, served := range b.Repos() {
		repo := Repo{Name: served.Name, Forge: served.Forge, Observe: true, ConfigPath: b.Config().Path, KeyFlags: signing}
		for _, policy := range served.Policies {
			repo.Observe = repo.Observe && policy.Observe
			repo.SignedApprovals = repo.SignedApprovals || len(policy.OwnerKeys) > 0
			repo.KeyFlags += keyFlags("--override-key", policy.OverrideKeys)
		}
		repos = append(repos, repo)
	}
	return repos
}

func keyFlags(flag string, keys []ssh.PublicKey) (flags string) {
	for _, key := range keys {
		flags += " " + flag + " " + quote.Shell(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))))
	}
	return flags
}

// command is one of landbot's, as it runs in any folder of the server's machine.
func (r Repo) command(words string) string {
	if r.ConfigPath == "" {
		return "landbot " + words
	}
	return "landbot " + words + " --config " + quote.Shell(r.ConfigPath)
}

// VerifyCommand checks a branch in any clone, with no config. former lists the repository's earlier names.
func (r Repo) VerifyCommand(branch string, former []string) string {
	command := "landbot verify " + quote.Shell(cmp.Or(branch, "main"))
	for _, name := range append([]string{r.Name}, former...) {
		command += " --repo " + quote.Shell(name)
	}
	return command + r.KeyFlags
}
