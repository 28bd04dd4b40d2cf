package githubtest

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"landbot/internal/forge"
)

// Classic is a branch's classic protection. An App can be let past PullRequest and Restricted, and nothing else.
type Classic struct {
	PullRequest   bool
	Approvals     int
	AppSkipsPulls bool // it is among those who may bypass required pull requests
	Checks        []forge.RequiredCheck
	UpToDate      bool
	Restricted    bool // only those who are listed may push
	AppMayPush    bool // it is listed
	Locked        bool
	Linear        bool
	Signed        bool
	Conversations bool // must be resolved
}

// SetClassic gives a branch classic protection.
func (r *Repo) SetClassic(branch string, protection Classic) {
	defer r.server.lock()()
	r.classic[branch] = protection
}

// ProtectClassic has classic protection ask for pull requests, which the App may skip, and for checks, which it cannot.
func (r *Repo) ProtectClassic(branch string, approvals int, checks ...forge.RequiredCheck) {
	r.SetClassic(branch, Classic{PullRequest: true, AppSkipsPulls: true, Approvals: approvals, Checks: checks})
}

func (p Classic) checksJSON() fields {
	contexts := []string{}
	checks := all(p.Checks, func(check forge.RequiredCheck) fields {
		contexts = append(contexts, check.Name)
		return fields{"context": check.Name, "app_id": orNull(check.AppID)}
	})
	return fields{"contexts": contexts, "checks": checks}
}

func (r *Repo) isProtected(branch string) bool {
	_, classic := r.classic[branch]
	return classic || len(r.rulesOn(branch)) > 0
}

func listBranches(c *call) reply {
	var names []string
	for _, ref := range slices.Sorted(maps.Keys(c.repo.refs)) {
		name, isBranch := strings.CutPrefix(ref, branchRef(""))
		if isBranch && (c.query("protected") != "true" || c.repo.isProtected(name)) {
			names = append(names, name)
		}
	}
	return ok(paged(c, names, func(name string) fields { return fields{"name": name, "protected": c.repo.isProtected(name)} }))
}

// getBranch shows the checks of classic protection, but not its approvals.
func getBranch(c *call) reply {
	branch, url := c.PathValue("branch"), c.repo.url()
	tip := c.repo.refs[branchRef(branch)]
	if tip == "" {
		return refuse(http.StatusNotFound, "Branch not found")
	}
	classic, enabled := c.repo.classic[branch]
	commit := fields{"comment_count": 0, "message": "", "tree": fields{"sha": tip, "url": url}, "url": url}.fill(nil, "author committer")
	return ok(fields{
		"name": branch, "protected": c.repo.isProtected(branch), "protection_url": url,
		"protection": fields{"enabled": enabled, "required_status_checks": classic.checksJSON()},
		"_links":     fields{"html": url, "self": url},
		"commit":     node(0, url).with(fields{"sha": tip, "comments_url": url, "commit": commit, "parents": []fields{}}).fill(nil, "author committer"),
	})
}

func getProtection(c *call) reply {
	p, enabled := c.repo.classic[c.PathValue("branch")]
	if !enabled {
		return refuse(http.StatusNotFound, "Branch not protected")
	}
	actors := func(withApp bool) fields {
		listed := fields{}.fill([]fields{}, "users teams apps")
		if withApp {
			listed["apps"] = []fields{c.server.appJSON(AppSlug).with(fields{"description": ""})}
		}
		return listed
	}
	rendered := fields{
		"lock_branch": fields{"enabled": p.Locked}, "required_linear_history": fields{"enabled": p.Linear},
		"required_signatures": fields{"enabled": p.Signed, "url": c.repo.url()}, "required_conversation_resolution": fields{"enabled": p.Conversations},
	}
	if len(p.Checks) > 0 || p.UpToDate {
		rendered["required_status_checks"] = p.checksJSON().with(fields{"strict": p.UpToDate})
	}
	if p.PullRequest {
		rendered["required_pull_request_reviews"] = fields{
			"required_approving_review_count": p.Approvals, "bypass_pull_request_allowances": actors(p.AppSkipsPulls),
		}.fill(false, "dismiss_stale_reviews require_code_owner_reviews")
	}
	if p.Restricted {
		rendered["restrictions"] = actors(p.AppMayPush).with(fields{"url": c.repo.url()}).links(c.repo.url(), "users teams apps")
	}
	return ok(rendered)
}
