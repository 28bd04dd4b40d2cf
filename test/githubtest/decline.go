package githubtest

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"landbot/internal/git/object"
)

// update is one command of a push.
type update struct {
	ref      string
	from, to object.ID
	// commits lists those that it brings. They are read only for a rule that is about them.
	commits func() []pushedCommit
}

type pushedCommit struct {
	merge                      bool
	author, committer, message string
}

// readPush splits the body of a push into its commands and its pack.
func readPush(body string) (updates []update, pack string) {
	for len(body) >= 4 {
		size, err := strconv.ParseUint(body[:4], 16, 16)
		if err != nil || size < 4 || int(size) > len(body) {
			return updates, body[4:]
		}
		command, _, _ := strings.Cut(body[4:size], "\x00")
		if words := strings.Fields(command); len(words) == 3 {
			updates = append(updates, update{from: object.ID(words[0]), to: object.ID(words[1]), ref: words[2]})
		}
		body = body[size:]
	}
	return updates, ""
}

// decline answers a whole push as GitHub does if a rule forbids any part of it, and reports whether it did.
func (r *Repo) decline(w http.ResponseWriter, user string, body []byte) (declined bool, failure error) {
	updates, pack := readPush(string(body))
	unpack := sync.OnceFunc(func() { _, failure = r.git(user, pack, "unpack-objects", "-q") })
	for _, u := range updates {
		u.commits = sync.OnceValue(func() []pushedCommit {
			unpack()
			return r.commitsOf(u)
		})
		said, reason := r.objection(u, user)
		if reason == "" {
			continue
		}
		report := packet("unpack ok\n")
		for _, refused := range updates {
			report += packet("ng " + refused.ref + " " + reason + "\n")
		}
		w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
		_, _ = fmt.Fprint(w, packet("\x02"+said), packet("\x01"+report+"0000"), "0000")
		return true, failure
	}
	return false, failure
}

func packet(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }

// commitsOf lists all that a branch gains, or for a new branch what no other has.
func (r *Repo) commitsOf(u update) []pushedCommit {
	known := string(u.from)
	if u.from.IsZero() {
		known = "--branches"
	}
	listed, _ := r.git(Admin, "", "log", "-z", "--format=%P%n%ae%n%ce%n%B", string(u.to), "--not", known)
	var commits []pushedCommit
	for entry := range strings.SplitSeq(listed, "\x00") {
		if parts := strings.SplitN(entry, "\n", 4); len(parts) == 4 {
			commits = append(commits, pushedCommit{strings.Contains(parts[0], " "), parts[1], parts[2], strings.TrimSpace(parts[3])})
		}
	}
	return commits
}

// objection is what GitHub tells the pusher, and its reason for git; or nothing.
func (r *Repo) objection(u update, user string) (said, reason string) {
	branch, isBranch := strings.CutPrefix(u.ref, branchRef(""))
	if !isBranch {
		return "", ""
	}
	unlock := r.server.lock()
	classic, protected := r.classic[branch]
	var binding []fields
	for _, set := range r.rulesets {
		if mode := r.server.bypassOf(set, user); set.covers(branch) && mode != "always" && mode != "exempt" {
			binding = append(binding, set.Rules...)
		}
	}
	unlock()
	for _, rule := range binding {
		if r.violates(u, rule) {
			return fmt.Sprintf("error: GH013: Repository rule violations found for %s.\n\n- The rule %s is not met.\n", u.ref, rule["type"]),
				"push declined due to repository rule violations"
		}
	}
	if why := classic.objection(u, user); protected && why != "" {
		return fmt.Sprintf("error: GH006: Protected branch update failed for %s.\n\n- %s\n", u.ref, why), "protected branch hook declined"
	}
	return "", ""
}

// violates takes no signature for verified, and no pushed commit for one whose checks have passed.
func (r *Repo) violates(u update, rule fields) bool {
	if u.to.IsZero() {
		return rule["type"] == "deletion"
	}
	parameters, _ := rule["parameters"].(map[string]any)
	creates := u.from.IsZero()
	anyCommit := func(part func(pushedCommit) string) bool {
		return slices.ContainsFunc(u.commits(), func(commit pushedCommit) bool { return !fitsPattern(parameters, part(commit)) })
	}
	switch rule["type"] {
	case "creation":
		return creates
	case "update", "pull_request", "merge_queue", "code_scanning":
		return !creates
	case "required_status_checks", "workflows":
		return !creates || parameters["do_not_enforce_on_create"] != true
	case "required_deployments":
		return true
	case "non_fast_forward":
		u.commits()
		_, err := r.git(Admin, "", "merge-base", "--is-ancestor", string(u.from), string(u.to))
		return !creates && err != nil
	case "required_linear_history":
		return u.bringsMerge()
	case "required_signatures":
		return len(u.commits()) > 0
	case "branch_name_pattern":
		return creates && !fitsPattern(parameters, strings.TrimPrefix(u.ref, branchRef("")))
	case "commit_message_pattern":
		return anyCommit(func(commit pushedCommit) string { return commit.message })
	case "commit_author_email_pattern":
		return anyCommit(func(commit pushedCommit) string { return commit.author })
	case "committer_email_pattern":
		return anyCommit(func(commit pushedCommit) string { return commit.committer })
	}
	return false
}

func (u update) bringsMerge() bool {
	return slices.ContainsFunc(u.commits(), func(commit pushedCommit) bool { return commit.merge })
}

func fitsPattern(parameters map[string]any, text string) bool {
	pattern := fmt.Sprint(parameters["pattern"])
	quoted := regexp.QuoteMeta(pattern)
	expressions := map[string]string{"starts_with": "^" + quoted, "ends_with": quoted + "$", "contains": quoted, "regex": pattern}
	matched, _ := regexp.MatchString(expressions[fmt.Sprint(parameters["operator"])], text)
	return matched != (parameters["negate"] == true)
}

// objection spares an admin, as classic protection does by default.
func (p Classic) objection(u update, user string) string {
	switch {
	case u.to.IsZero():
		return "Cannot delete this branch."
	case u.from.IsZero() || user == Admin:
	case p.Locked:
		return "Cannot change this locked branch."
	case p.Restricted && (user != Bot || !p.AppMayPush):
		return "You're not authorized to push to this branch."
	case p.PullRequest && (user != Bot || !p.AppSkipsPulls):
		return "Changes must be made through a pull request."
	case len(p.Checks) > 0:
		return fmt.Sprintf("Required status check %q is expected.", p.Checks[0].Name)
	case p.Linear && u.bringsMerge():
		return "This branch must not contain merge commits."
	case p.Signed:
		return "Commits must have verified signatures."
	}
	return ""
}
