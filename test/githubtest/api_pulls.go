package githubtest

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"landbot/internal/git/object"
)

// listPulls ignores a head without its owner, as GitHub does.
func listPulls(c *call) reply {
	owner, branch, byHead := strings.Cut(c.query("head"), ":")
	base := c.query("base")
	return ok(paged(c, c.selected(func(i *item) bool {
		p := i.pull
		return p != nil && (base == "" || p.base == base) && (!byHead || p.branch == branch && strings.EqualFold(p.source.owner(), owner))
	}), c.repo.listedPullJSON))
}

func getPull(c *call, i *item) reply { return ok(c.repo.pullJSON(i)) }

func listReviews(c *call, i *item) reply { return ok(paged(c, i.pull.reviews, c.repo.reviewJSON)) }

func (r *Repo) owner() string { return path.Dir(r.name) }

// invalidPull is a 422 with one detail.
func invalidPull(detail fields) reply {
	return reply{http.StatusUnprocessableEntity, fields{
		"message": "Validation Failed", "documentation_url": "https://docs.github.com/rest",
		"errors": []fields{detail.with(fields{"resource": "PullRequest"})},
	}}
}

func createPull(c *call) reply {
	var sent struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	if !c.decode(&sent) || sent.Title == "" || utf8.RuneCountInString(sent.Title) > 256 || utf8.RuneCountInString(sent.Body) > maxBody {
		return invalid("title or body is blank or too long")
	}
	r := c.repo
	p := &pull{source: r, branch: sent.Head, base: sent.Base, draft: sent.Draft}
	if owner, branch, ok := strings.Cut(sent.Head, ":"); ok {
		p.branch = branch
		if !strings.EqualFold(owner, r.owner()) {
			p.source = r.forks[owner]
		}
	}
	if p.source == nil || p.source.refs[branchRef(p.branch)] == "" {
		return invalidPull(fields{"field": "head", "code": "invalid"})
	}
	p.head = p.source.refs[branchRef(p.branch)]
	switch {
	case c.installation == nil && !p.source.mayPush(c.user):
		return invalidPull(fields{"code": "custom", "message": "must be a collaborator"})
	case r.refs[branchRef(p.base)] == "":
		return invalidPull(fields{"field": "base", "code": "invalid"})
	case r.hasOpenPull(p, p.base):
		return invalidPull(fields{"code": "custom", "message": fmt.Sprintf("A pull request already exists for %s:%s.", p.source.owner(), p.branch)})
	case r.holds(p.base, p.head):
		return invalidPull(fields{"code": "custom", "message": fmt.Sprintf("No commits between %s and %s", p.base, p.branch)})
	}
	i := r.open(c.sender(), sent.Title, sent.Body, p)
	if err := r.writePullRef(i); err != nil {
		return refuse(http.StatusInternalServerError, err.Error())
	}
	return created(r.pullJSON(i))
}

func editPull(c *call, i *item) reply {
	var sent struct{ Base string }
	if !c.decode(&sent) || sent.Base == "" {
		return invalid("the fake can only change the base")
	}
	r, p := c.repo, i.pull
	refuseBase := func(format string, names ...any) reply {
		return invalidPull(fields{"field": "base", "code": "invalid", "message": fmt.Sprintf(format, names...)})
	}
	switch {
	case !i.closed.IsZero():
		return refuseBase("Cannot change the base branch of a closed pull request.")
	case sent.Base == p.base:
		return ok(r.pullJSON(i))
	case r.refs[branchRef(sent.Base)] == "":
		return refuseBase("Proposed base branch '%s' was not found", sent.Base)
	case r.hasOpenPull(p, sent.Base):
		return refuseBase("A pull request already exists for base branch '%s' and head branch '%s'", sent.Base, p.branch)
	case r.holds(sent.Base, p.head):
		return refuseBase("There are no new commits between base branch '%s' and head branch '%s'", sent.Base, p.branch)
	}
	r.retarget(i, c.sender(), sent.Base)
	return ok(r.pullJSON(i))
}

// hasOpenPull reports whether an open pull request proposes p's branch to the base.
func (r *Repo) hasOpenPull(p *pull, base string) bool {
	return slices.ContainsFunc(r.openPulls(), func(i *item) bool {
		return i.pull.source == p.source && i.pull.branch == p.branch && i.pull.base == base
	})
}

// holds reports whether a commit is on a branch.
func (r *Repo) holds(branch string, commit object.ID) bool {
	_, err := r.git(Admin, "", "merge-base", "--is-ancestor", string(commit), string(r.refs[branchRef(branch)]))
	return err == nil
}
