package status

import "landbot/internal/bot"

// ReposOf lists the repositories that a bot serves.
func ReposOf(b *bot.Bot) []Repo {
	var repos []Repo
	for _, served := range b.Repos() {
		repo := Repo{Name: served.Name, Forge: served.Forge, Observe: true}
		for _, policy := range served.Policies {
			repo.Observe = repo.Observe && policy.Observe
			repo.SignedApprovals = repo.SignedApprovals || len(policy.OwnerKeys) > 0
		}
		repos = append(repos, repo)
	}
	return repos
}
