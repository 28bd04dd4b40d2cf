package githubtest

import (
	"time"

	"landbot/internal/git/object"
)

const forcePushed = "head_ref_force_pushed"

// noteForcePush follows a pull request's head to a commit that does not hold the old one. If the
// patch is the same, GitHub shows the approvals as if they were of the new head. To spare a process
// for each push, the fake looks only once there are reviews.
func (r *Repo) noteForcePush(i *item, pusher string, head object.ID) {
	p := i.pull
	if len(p.reviews) == 0 {
		return
	}
	if _, err := r.git(pusher, "", "merge-base", "--is-ancestor", string(p.head), string(head)); err == nil {
		return
	}
	at := now()
	if last := p.reviews[len(p.reviews)-1].created; last.After(at) {
		at = last
	}
	i.events = append(i.events, event{kind: forcePushed, by: pusher, at: at})
	patch := func(commit object.ID) string {
		text, _ := r.git(pusher, "", "diff", branchRef(p.base)+"..."+string(commit))
		return text
	}
	if patch(p.head) != patch(head) {
		return
	}
	for _, v := range p.reviews {
		if v.state == "APPROVED" && v.commit == p.head {
			v.commit = head
		}
	}
}

// afterForcePushes dates a review. A test is quicker than any reviewer, and GitHub's clock has only seconds.
func (i *item) afterForcePushes(at time.Time) time.Time {
	for _, e := range i.events {
		if e.kind == forcePushed && !at.After(e.at) {
			at = e.at.Add(time.Second)
		}
	}
	return at
}
