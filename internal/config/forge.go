package config

import (
	"math"
	"slices"
)

// Forge is one server and landbot's credentials on it.
type Forge struct {
	Name          string
	Kind          ForgeKind
	URL           string // without a final slash
	APIURL        string // GitHub; empty: derived from URL
	Token         Secret // Gitea and Forgejo
	AppID         int64  // GitHub
	PrivateKey    Secret // GitHub, PEM
	WebhookSecret Secret
	// AccountIDs says which account a login means, by the login in lower case.
	AccountIDs map[string]int64
}

func readForges(s *section) map[string]Forge {
	forges := map[string]Forge{}
	for _, name := range s.keys {
		v := s.entries[name]
		if forgeName.MatchString(name) {
			v.name = "forges." + name
		} else {
			v.fail("a forge's name is part of its webhook's URL: use letters, digits, - and _")
		}
		forges[name] = readForge(name, v.section())
	}
	return forges
}

func readForge(name string, s *section) Forge {
	f := Forge{Name: name, Kind: ForgeKind(s.get("kind").required().oneOf(KindNames()...))}
	f.WebhookSecret = s.requiredSecret("webhook_secret")
	f.AccountIDs = readAccountIDs(s.get("account_ids").section())
	giteaKeys, githubKeys := []string{"token", "token_file"}, []string{"app_id", "private_key", "private_key_file", "api_url"}
	switch product := f.Kind.Product(); product.API {
	case GiteaAPI:
		f.URL, f.Token = s.get("url").required().url(""), s.requiredSecret("token")
		s.forbid("is for kind: github only", githubKeys...)
	case GitHubAPI:
		f.URL, f.APIURL = s.get("url").url(product.URL), s.get("api_url").url("")
		f.AppID, f.PrivateKey = s.get("app_id").required().number(0, 1, math.MaxInt64), s.requiredSecret("private_key")
		s.forbid("is for kind: gitea or forgejo only; on GitHub landbot is an App, with app_id and private_key", giteaKeys...)
	default:
		s.asked = slices.Concat(s.asked, giteaKeys, githubKeys, []string{"url"})
	}
	s.finish()
	return f
}
