package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/cli/await"
	"landbot/internal/forge"
	"landbot/internal/life"
)

// A forge takes a moment to see a push, and landbot to close a pull request that it has landed.
const (
	lagPause = 250 * time.Millisecond
	lagTries = 40
)

// standing is the branch's newest pull request, an open one if it has any, and how the newest
// READY there stands. Either may be zero.
type standing struct {
	pull   forge.Pull
	answer life.Answer
}

func (h *hosted) stand(ctx context.Context) (now standing, err error) {
	pulls, err := h.api.PullsFrom(ctx, h.from)
	if err != nil || len(pulls) == 0 {
		return now, h.explain(err, "list pull requests")
	}
	// A branch can have one for each base.
	now.pull = pulls[max(0, slices.IndexFunc(pulls, func(p forge.Pull) bool { return p.Open && p.Base == cmp.Or(h.base.name, h.Base) }))]
	now.answer, err = h.waiter(now.pull).Look(ctx)
	return now, h.explain(err, "read the pull request")
}

func (h *hosted) waiter(pull forge.Pull) await.Waiter {
	return h.Wait.Waiter(await.PullAt(h.site.Kind, h.site.Server, h.repo, pull.Number), h.token, h.Progress)
}

// outlast waits for a pull request whose head has just landed to close. New work that was pushed
// to it meanwhile would be closed with it.
func (h *hosted) outlast(ctx context.Context, now standing) (_ standing, err error) {
	for range lagTries {
		closing := now.pull.Open && now.answer.State == life.Landed && now.answer.SHA == now.pull.Head && now.answer.SHA != h.head
		if !closing || !pause(ctx) {
			break
		}
		if now, err = h.stand(ctx); err != nil {
			return now, err
		}
	}
	return now, nil
}

func pause(ctx context.Context) bool {
	select {
	case <-time.After(lagPause):
		return true
	case <-ctx.Done():
		return false
	}
}

// chooseBase names the base, or nothing for the main branch. An open pull request's own base stands.
func (h *hosted) chooseBase(ctx context.Context, t target, pull forge.Pull) (string, error) {
	name := t.branchNamed(h.Base)
	if name != "" && (!pull.Open || name != pull.Base) {
		landedOn, err := h.landedOn(ctx, t, name)
		if err != nil {
			return "", err
		}
		if landedOn != "" {
			h.tell("%s has landed, so the base is %s.", name, landedOn)
			name = landedOn
		}
	}
	switch {
	case !pull.Open:
		return name, nil
	case name == "" || name == pull.Base || t.Tips[name] == "":
		return pull.Base, nil
	}
	return "", stop{fmt.Sprintf("This branch's pull request targets %s, not %s.", pull.Base, name),
		fmt.Sprintf("Leave `--base` out, or change the target at %s.", pull.URL)}
}

// landedOn is the branch into which another pull request's branch was merged whole, or empty.
func (h *hosted) landedOn(ctx context.Context, t target, branch string) (string, error) {
	integration, err := h.isIntegration(ctx, t, branch)
	if err != nil || integration {
		return "", err
	}
	pulls, err := h.api.PullsFrom(ctx, forge.Head{Repo: t.name, Branch: branch})
	if err != nil || len(pulls) == 0 || !pulls[0].Merged || t.Tips[branch] != "" && t.Tips[branch] != pulls[0].Head {
		return "", h.explain(err, "list pull requests")
	}
	return pulls[0].Base, nil
}

func (h *hosted) requireNoDraft(pull forge.Pull) error {
	if !pull.Open || !pull.Draft {
		return nil
	}
	how := strings.ReplaceAll(h.site.Kind.Product().EndDraft, "{url}", pull.URL)
	return stop{fmt.Sprintf("The pull request %s is a draft, and landbot lands none.", pull.URL), how + ", and run submit again."}
}

func (h *hosted) open(ctx context.Context) (forge.Pull, error) {
	title, err := h.title(ctx)
	if err != nil {
		return forge.Pull{}, err
	}
	proposal := forge.Proposal{Head: h.from, Base: h.base.name, Title: title, Body: "Opened by `landbot submit`."}
	for tries := 1; ; tries++ {
		pull, err := h.api.OpenPull(ctx, proposal)
		if err == nil {
			h.tell("Opened %s.", pull.URL)
			return pull, nil
		}
		if errors.Is(err, forge.ErrPullExists) {
			now, err := h.stand(ctx)
			if err != nil || now.pull.Open {
				return now.pull, err
			}
		}
		lags := errors.Is(err, forge.ErrPullExists) || errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrNoCommits)
		if !lags || tries == lagTries || !pause(ctx) {
			return pull, h.explain(err, fmt.Sprintf("open a pull request from %s of %s", h.branch, h.from.Repo))
		}
	}
}

func (h *hosted) title(ctx context.Context) (string, error) {
	const most = 50
	if strings.TrimSpace(h.Title) != "" {
		return h.Title, nil
	}
	subjects, err := h.git.Subjects(ctx, h.base.tip, h.head, most)
	subject := cmp.Or(append(slices.DeleteFunc(subjects, isOwnCommit), h.branch)...)
	if strings.HasPrefix(strings.ToLower(subject), h.epic.Key()+":") {
		return subject, err
	}
	return fmt.Sprintf("%s: %s", h.epic, subject), err
}
