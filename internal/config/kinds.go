package config

import (
	"slices"
	"strings"
)

// ForgeKind names a forge's product.
type ForgeKind string

// The forges that landbot speaks to.
const (
	Gitea   ForgeKind = "gitea"
	Forgejo ForgeKind = "forgejo"
	GitHub  ForgeKind = "github"
)

// API is a family of forges that one client serves.
type API int

// The APIs. On Gitea's, landbot is a user with a token, and on GitHub's an App.
const (
	GiteaAPI API = iota + 1
	GitHubAPI
)

// Product is all that the code outside a forge's own client knows of a kind.
type Product struct {
	Kind  ForgeKind
	Title string   // as its makers write it
	URL   string   // of its public server, if a config may leave url out
	Hosts []string // words that give it away in a server's name
	// HookFolderOnly is set where, of a repository's hooks, only those in pre-receive.d are run.
	HookFolderOnly bool
	Family
}

// Family is what the products with one API share. A worker's commands know no more than this.
type Family struct {
	API API
	// TokenVariables hold a worker's token, the first that is set. One family's never goes to the other.
	TokenVariables []string
	TokenPage      string // where a worker makes one, below the server's URL
	TokenRights    string
	AppSuffix      string // ends an App's login; empty where landbot is a user like any other
	SignInAdvice   string // what to check when landbot cannot sign in
	EndDraft       string // how; {url} stands for the pull request's
	// CandidatePushes is how many pushes of candidates are worth making side by side. Gitea starts its
	// own program for each ref of a push in turn, while GitHub asks for few pushes.
	CandidatePushes int
}

var giteaFamily = Family{
	API: GiteaAPI, TokenVariables: []string{"LANDBOT_TOKEN", "GITEA_TOKEN"},
	TokenPage: "/user/settings/applications", TokenRights: "write:repository and write:issue",
	SignInAdvice: "and that the token is valid and has the scope read:user",
	EndDraft:     "Take WIP out of the start of its title",

	CandidatePushes: 3,
}

var githubFamily = Family{
	API: GitHubAPI, TokenVariables: []string{"LANDBOT_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"},
	TokenPage: "/settings/tokens", TokenRights: "write access to contents and pull requests", AppSuffix: "[bot]",
	SignInAdvice: "that app_id and the private key are one App's, and this machine's clock",
	EndDraft:     "Mark it ready for review, as with `gh pr ready {url}`",

	CandidatePushes: 1,
}

// products is the registry of kinds.
var products = []Product{
	{Kind: Gitea, Title: "Gitea", Family: giteaFamily},
	{Kind: Forgejo, Title: "Forgejo", Hosts: []string{"forgejo", "codeberg"}, HookFolderOnly: true, Family: giteaFamily},
	{Kind: GitHub, Title: "GitHub", URL: "https://github.com", Hosts: []string{"github"}, Family: githubFamily},
}

// GuessKind goes by a server's name. One that gives nothing away is taken for Gitea.
func GuessKind(server string) ForgeKind {
	for _, product := range products {
		if slices.ContainsFunc(product.Hosts, func(word string) bool { return strings.Contains(strings.ToLower(server), word) }) {
			return product.Kind
		}
	}
	return Gitea
}

// KindNames lists what a config may write under kind.
func KindNames() []string {
	var names []string
	for _, product := range products {
		names = append(names, string(product.Kind))
	}
	return names
}

// Product is the zero value for a kind that landbot does not know.
func (k ForgeKind) Product() Product {
	for _, product := range products {
		if product.Kind == k {
			return product
		}
	}
	return Product{}
}

// IsApp reports whether landbot signs in as an App, and not as a user with a token.
func (f Family) IsApp() bool { return f.API == GitHubAPI }
