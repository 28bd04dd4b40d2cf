package githubtest

import (
	"fmt"
	"hash/crc32"
	"maps"
	"strings"
	"time"
)

// fields is a JSON object.
type fields map[string]any

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func (f fields) with(more fields) fields {
	maps.Copy(f, more)
	return f
}

// fill gives one value to the fields that the contract requires and no client reads.
func (f fields) fill(value any, names string) fields {
	for name := range strings.FieldsSeq(names) {
		f[name] = value
	}
	return f
}

// links fills the fields <name>_url.
func (f fields) links(url, names string) fields {
	for name := range strings.FieldsSeq(names) {
		f[name+"_url"] = url
	}
	return f
}

func node(id int64, url string) fields {
	return fields{"id": id, "node_id": fmt.Sprint("N", id), "url": url, "html_url": url}
}

func idOf(name string) int64 { return int64(crc32.ChecksumIEEE([]byte(name))) }

// AppIDOf is the id of the App that reports a producer's check runs.
func AppIDOf(slug string) int64 {
	if slug == AppSlug {
		return AppID
	}
	return idOf(slug)
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func (s *Server) userJSON(login string) fields {
	kind := "User"
	if isBot(login) {
		kind = "Bot"
	}
	return node(s.userID(login), s.URL).with(fields{"login": login, "type": kind, "site_admin": false, "gravatar_id": ""}).
		links(s.URL, "avatar events followers following gists organizations received_events repos starred subscriptions")
}

func (s *Server) appJSON(slug string) fields {
	return node(AppIDOf(slug), s.URL+"/github-apps/"+slug).with(fields{
		"slug": slug, "name": slug, "owner": s.userJSON(Admin), "description": nil, "external_url": s.URL,
		"permissions": Permissions(), "events": subscribedEvents,
	}).fill(epoch, "created_at updated_at")
}

func (s *Server) installationJSON(i *installation) fields {
	// The contract wants an account to be a user and an enterprise at once.
	account := s.userJSON(i.account).fill(i.account, "name slug").fill(epoch, "created_at updated_at")
	rendered := fields{
		"id": i.id, "app_id": AppID, "app_slug": AppSlug, "account": account, "target_id": idOf(i.account),
		"target_type": "Organization", "repository_selection": "selected", "permissions": i.permissions, "events": subscribedEvents,
	}.links(s.URL, "access_tokens html repositories").fill(epoch, "created_at updated_at").fill(nil, "single_file_name suspended_by suspended_at")
	if i.suspended {
		rendered["suspended_at"] = epoch
	}
	return rendered
}

func (s *Server) teamJSON(t team, org, slug string) fields {
	organization := node(idOf(org), s.URL).with(fields{"login": org, "type": "Organization"}).
		links(s.URL, "repos events hooks issues members public_members avatar").fill(nil, "description archived_at").
		fill(false, "has_organization_projects has_repository_projects").
		fill(0, "public_repos public_gists followers following").fill(epoch, "created_at updated_at")
	return node(t.id, s.URL).with(fields{
		"name": slug, "slug": slug, "description": nil, "permission": "pull", "type": "organization",
		"members_count": len(t.members), "repos_count": 0, "organization": organization,
	}).links(s.URL, "members repositories").fill(epoch, "created_at updated_at")
}

func (r *Repo) url() string { return r.server.URL + "/" + r.name }

func (r *Repo) json() fields {
	owner, name, _ := strings.Cut(r.name, "/")
	return node(r.id, r.url()).with(fields{
		"name": name, "full_name": r.name, "owner": r.server.userJSON(owner), "fork": r.parent != nil,
		"archived": r.archived, "default_branch": "main", "private": true, "has_issues": true,
	}).links(r.url(), `archive assignees blobs branches collaborators comments commits compare contents contributors
		deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
		languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams
		trees clone git ssh svn`).
		fill(nil, "description homepage language mirror_url license").fill(epoch, "created_at updated_at pushed_at").
		fill(false, "has_downloads has_projects has_wiki has_pages disabled").
		fill(0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count")
}

func (r *Repo) labelJSON(name string) fields {
	return node(idOf(name), r.url()).with(fields{
		"name": name, "color": "ededed", "default": false, "description": "", "archived_at": epoch, "archived_by": nil,
	})
}

func (r *Repo) itemURL(i *item) string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", r.url(), i.number)
	}
	return fmt.Sprintf("%s/issues/%d", r.url(), i.number)
}

func (r *Repo) itemJSON(i *item) fields {
	url := r.itemURL(i)
	return node(i.id, url).with(fields{
		"number": i.number, "title": i.title, "body": orNull(i.body), "user": r.server.userJSON(i.author), "state": i.state(),
		"labels": all(i.labels(), r.labelJSON), "locked": false, "author_association": "NONE",
		"created_at": i.created, "updated_at": i.updated, "closed_at": orNull(i.closed),
	}).fill(nil, "assignee milestone").links(url, "comments")
}

func (r *Repo) issueJSON(i *item) fields {
	issue := r.itemJSON(i).with(fields{"comments": len(r.commentsOn(i))}).links(r.url(), "events labels")
	issue["repository_url"] = r.server.URL + apiPrefix + "/repos/" + r.name
	if i.pull != nil {
		issue["pull_request"] = fields{"url": r.itemURL(i)}.links(r.itemURL(i), "html diff patch")
	}
	return issue
}

// listedPullJSON lacks "merged", as GitHub's lists do.
func (r *Repo) listedPullJSON(i *item) fields {
	p, url := i.pull, r.itemURL(i)
	side := func(repo *Repo, branch, sha string) fields {
		rendered := fields{"label": branch, "ref": branch, "sha": sha, "user": r.server.userJSON(i.author), "repo": repo.json()}
		if repo.deleted {
			rendered["repo"] = nil
		}
		return rendered
	}
	return r.itemJSON(i).with(fields{
		"draft": p.draft, "merged_at": orNull(p.merged), "head": side(p.source, p.branch, string(p.head)),
		"base":   side(r, p.base, string(r.refs[branchRef(p.base)])),
		"_links": fields{}.fill(fields{"href": url}, "comments commits statuses html issue review_comments review_comment self"),
	}).links(url, "commits diff issue patch review_comment review_comments statuses").fill(nil, "merge_commit_sha auto_merge")
}

func (r *Repo) pullJSON(i *item) fields {
	return r.listedPullJSON(i).with(fields{"merged": !i.pull.merged.IsZero(), "mergeable_state": "unknown", "maintainer_can_modify": false}).
		fill(0, "additions changed_files comments commits deletions review_comments").fill(nil, "mergeable merged_by")
}

func (r *Repo) commentURL(c *comment) string {
	return fmt.Sprintf("%s#issuecomment-%d", r.itemURL(c.on), c.id)
}

func (r *Repo) commentJSON(c *comment) fields {
	return node(c.id, r.commentURL(c)).with(fields{
		"issue_url": fmt.Sprintf("%s%s/repos/%s/issues/%d", r.server.URL, apiPrefix, r.name, c.on.number),
		"user":      r.server.userJSON(c.author), "body": c.body, "author_association": "NONE",
		"created_at": c.created, "updated_at": c.updated,
	})
}

func (r *Repo) reviewJSON(v *review) fields {
	url := fmt.Sprintf("%s#pullrequestreview-%d", r.itemURL(v.on), v.id)
	return node(v.id, url).with(fields{
		"user": r.server.nullableUserJSON(v.author), "body": v.body, "state": v.state, "commit_id": v.commit, "submitted_at": v.created,
		"pull_request_url": url, "author_association": "NONE", "_links": fields{}.fill(fields{"href": url}, "html pull_request"),
	})
}

func (r *Repo) checkRunJSON(run *CheckRun) fields {
	url := fmt.Sprintf("%s/runs/%d", r.url(), run.id)
	return node(run.id, url).with(fields{
		"name": run.Name, "head_sha": run.Commit, "status": run.Status, "conclusion": orNull(run.Conclusion),
		"details_url": orNull(run.DetailsURL), "app": r.server.appJSON(run.App), "pull_requests": []fields{},
		"output": fields{
			"title": orNull(run.Output.Title), "summary": orNull(run.Output.Summary), "text": nil,
			"annotations_count": len(run.Output.Annotations), "annotations_url": url,
		},
		"check_suite": fields{"id": run.suite.id},
	}).fill(nil, "started_at completed_at external_id")
}

func (r *Repo) statusJSON(s *status) fields {
	return node(s.id, r.url()).with(fields{"context": s.name, "state": s.state, "creator": r.server.userJSON(s.creator)}).
		fill(nil, "avatar_url description target_url").fill(epoch, "created_at updated_at")
}
