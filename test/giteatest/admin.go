package giteatest

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"landbot/test/forgetest"
	"landbot/test/testkit"
)

// This file is what an admin does to a repository.

// create makes the repository on the server, with Gitea's own settings.
func (r *Repo) create(tb testing.TB) {
	tb.Helper()
	settings := JSON{"name": *r.name.Load(), "default_branch": "main", "object_format_name": r.format}
	err := r.server.Try(Admin, "POST", "/orgs/"+r.owner+"/repos", settings, nil)
	if err != nil && strings.Contains(err.Error(), "invalid object format") {
		testkit.Missing(tb, "git 2.42, for SHA-256 in Gitea,", "install Gitea from conda-forge, which brings a new git")
	}
	testkit.Must(tb, err)
	if r.owner == forgetest.Org {
		r.Call(tb, Admin, "PUT", "/teams/"+botTeam, nil, nil)
	}
}

func (r *Repo) allowManualMerge(tb testing.TB) {
	tb.Helper()
	r.Call(tb, Admin, "PATCH", "", JSON{"has_pull_requests": true, "allow_manual_merge": true}, nil)
}

// DeleteMergedBranches implements forgetest.HostedRepo.
func (r *Repo) DeleteMergedBranches(tb testing.TB, on bool) {
	tb.Helper()
	r.Call(tb, Admin, "PATCH", "", JSON{"has_pull_requests": true, "default_delete_branch_after_merge": on}, nil)
}

// ID implements forgetest.HostedRepo.
func (r *Repo) ID(tb testing.TB) int64 {
	tb.Helper()
	var repo sdk.Repository
	r.Call(tb, Admin, "GET", "", nil, &repo)
	return repo.ID
}

// AddWriter implements forgetest.HostedRepo.
func (r *Repo) AddWriter(tb testing.TB, user string) {
	tb.Helper()
	r.Call(tb, Admin, "PUT", "/collaborators/"+user, JSON{"permission": "write"}, nil)
}

// Recreate implements forgetest.HostedRepo.
func (r *Repo) Recreate(tb testing.TB) {
	tb.Helper()
	writers, hooks := everyPage[sdk.User](tb, r, "/collaborators?"), r.hooks(tb)
	r.Call(tb, Admin, "DELETE", "", nil, nil)
	r.create(tb)
	r.allowManualMerge(tb)
	for _, writer := range writers {
		r.AddWriter(tb, writer.UserName)
	}
	for _, hook := range hooks {
		r.SendWebhooks(tb, hook.Config["url"])
	}
}

// Hide implements forgetest.HostedRepo. Meanwhile the repository is private, so forgetest.Stranger
// cannot see it either.
func (r *Repo) Hide(tb testing.TB, hidden bool) {
	tb.Helper()
	if hidden {
		r.Call(tb, Admin, "PATCH", "", JSON{"private": true}, nil)
		r.Call(tb, Admin, "DELETE", "/teams/"+botTeam, nil, nil)
		return
	}
	r.Call(tb, Admin, "PUT", "/teams/"+botTeam, nil, nil)
	r.Call(tb, Admin, "PATCH", "", JSON{"private": false}, nil)
}

func (r *Repo) hooks(tb testing.TB) []sdk.Hook {
	tb.Helper()
	return everyPage[sdk.Hook](tb, r, "/hooks?")
}

// SendWebhooks implements forgetest.HostedRepo.
func (r *Repo) SendWebhooks(tb testing.TB, url string) {
	tb.Helper()
	if slices.ContainsFunc(r.hooks(tb), func(hook sdk.Hook) bool { return hook.Config["url"] == url }) {
		return
	}
	r.Call(tb, Admin, "POST", "/hooks", JSON{
		"type": "gitea", "active": !r.dropping.Load(),
		"events": []string{"push", "delete", "status", "issues", "pull_request", "repository"},
		"config": JSON{"url": url, "content_type": "json", "secret": webhookSecret},
	}, nil)
}

// DropWebhooks implements forgetest.HostedRepo.
func (r *Repo) DropWebhooks(tb testing.TB, dropped bool) {
	tb.Helper()
	r.dropping.Store(dropped)
	for _, hook := range r.hooks(tb) {
		// An edit that names no events resets them.
		r.Call(tb, Admin, "PATCH", fmt.Sprint("/hooks/", hook.ID), JSON{"active": !dropped, "events": hook.Events}, nil)
	}
}

// DeleteIssue implements forgetest.HostedRepo.
func (r *Repo) DeleteIssue(tb testing.TB, number int) {
	tb.Helper()
	r.Call(tb, Admin, "DELETE", fmt.Sprint("/issues/", number), nil, nil)
}

// ClearRules deletes every branch protection rule.
func (r *Repo) ClearRules(tb testing.TB) {
	tb.Helper()
	var rules []sdk.BranchProtection
	r.Call(tb, Admin, "GET", "/branch_protections", nil, &rules)
	for _, rule := range rules {
		r.Call(tb, Admin, "DELETE", "/branch_protections/"+url.PathEscape(rule.RuleName), nil, nil)
	}
}
