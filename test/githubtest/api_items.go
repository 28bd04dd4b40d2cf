package githubtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const maxBody = 65536

func onItem(handle func(*call, *item) reply) func(*call) reply {
	return func(c *call) reply {
		pullNumber := c.PathValue("pull_number")
		i := c.repo.item(int(number(cmp.Or(pullNumber, c.PathValue("issue_number")))))
		if i == nil || (pullNumber != "" && i.pull == nil) {
			return notFound()
		}
		if i.deleted {
			return refuse(http.StatusGone, "This issue was deleted")
		}
		return handle(c, i)
	}
}

func (c *call) sender() string { return cmp.Or(c.user, Bot) }

// since is exclusive, as GitHub documents it.
func (c *call) since() time.Time {
	since, _ := time.Parse(time.RFC3339, c.query("since"))
	return since
}

// selected applies the filters and the order that issues and pull requests share.
func (c *call) selected(keep func(*item) bool) []*item {
	state, creator, since := cmp.Or(c.query("state"), "open"), c.query("creator"), c.since()
	items := where(c.repo.items, func(i *item) bool {
		return keep(i) && !i.deleted && (state == "all" || state == i.state()) && i.updated.After(since) &&
			(creator == "" || strings.EqualFold(creator, i.author))
	})
	if c.query("sort") == "updated" {
		slices.SortStableFunc(items, func(a, b *item) int { return a.updated.Compare(b.updated) })
	}
	if c.query("direction") != "asc" {
		slices.Reverse(items)
	}
	return items
}

func listIssues(c *call) reply {
	return ok(paged(c, c.selected(func(*item) bool { return true }), c.repo.issueJSON))
}

func getIssue(c *call, i *item) reply { return ok(c.repo.issueJSON(i)) }

func listComments(c *call, i *item) reply {
	return ok(paged(c, c.repo.commentsOn(i), c.repo.commentJSON))
}

func listRepoComments(c *call) reply {
	since := c.since()
	return ok(paged(c, where(c.repo.comments, func(m *comment) bool { return m.updated.After(since) }), c.repo.commentJSON))
}

func listEvents(c *call, i *item) reply {
	return ok(paged(c, i.events, func(e event) fields {
		rendered := fields{"event": e.kind, "actor": c.server.nullableUserJSON(e.by), "created_at": e.at}
		switch e.kind {
		case "labeled":
			rendered["label"] = fields{"name": e.label, "color": "ededed"}
		case "assigned":
			rendered["assignee"] = rendered["actor"]
		}
		return rendered
	}))
}

// written is the body of any request about issues, comments or labels.
type written struct {
	Title, Body, State, Name string
	Labels                   []string
}

func (c *call) written() (written, bool) {
	var w written
	valid := c.decode(&w)
	return w, valid && utf8.RuneCountInString(w.Body) <= maxBody && utf8.RuneCountInString(w.Title) <= 256
}

func createComment(c *call, i *item) reply {
	w, valid := c.written()
	if !valid || w.Body == "" {
		return invalid("body is blank or too long")
	}
	return created(c.repo.commentJSON(c.repo.addComment(i, c.sender(), w.Body)))
}

func editComment(c *call) reply {
	m := c.repo.comment(number(c.PathValue("comment_id")))
	w, valid := c.written()
	switch {
	case m == nil:
		return notFound()
	case !valid || w.Body == "":
		return invalid("body is blank or too long")
	}
	c.repo.rewriteComment(m, c.sender(), w.Body)
	return ok(c.repo.commentJSON(m))
}

func createIssue(c *call) reply {
	w, valid := c.written()
	if !valid || w.Title == "" {
		return invalid("title or body is blank or too long")
	}
	i := c.repo.open(c.sender(), w.Title, w.Body, nil)
	c.labelWithKnown(i, w.Labels)
	return created(c.repo.issueJSON(i))
}

// labelWithKnown drops unknown labels: the contract does not promise to create them.
func (c *call) labelWithKnown(i *item, labels []string) {
	for _, label := range labels {
		if _, exists := c.repo.findLabel(label); exists {
			c.repo.label(i, c.sender(), label)
		}
	}
}

func editIssue(c *call, i *item) reply {
	if w, valid := c.written(); !valid || w.State != "closed" {
		return invalid("the fake can only close")
	}
	if i.pull != nil && !i.pull.merged.IsZero() {
		return invalid("state cannot be changed")
	}
	c.repo.close(i, c.sender())
	return ok(c.repo.issueJSON(i))
}

func addLabels(c *call, i *item) reply {
	w, valid := c.written()
	if !valid {
		return invalid("labels")
	}
	c.labelWithKnown(i, w.Labels)
	return ok(all(i.labels(), c.repo.labelJSON))
}

func getLabel(c *call) reply {
	if label, exists := c.repo.findLabel(c.PathValue("name")); exists {
		return ok(c.repo.labelJSON(label))
	}
	return notFound()
}

func createLabel(c *call) reply {
	w, valid := c.written()
	if !valid || w.Name == "" {
		return invalid("name")
	}
	if _, exists := c.repo.findLabel(w.Name); exists {
		return reply{http.StatusUnprocessableEntity, fields{
			"message": "Validation Failed", "documentation_url": "https://docs.github.com/rest",
			"errors": []fields{{"resource": "Label", "field": "name", "code": "already_exists"}},
		}}
	}
	c.repo.labels = append(c.repo.labels, w.Name)
	return created(c.repo.labelJSON(w.Name))
}
