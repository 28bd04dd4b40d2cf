package gitea

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"landbot/internal/forge"
)

// allowLists is the part of a rule that setup writes. What is left out stays as it is.
type allowLists struct {
	Push       bool     `json:"enable_push"`
	LimitPush  bool     `json:"enable_push_whitelist"`
	Pushers    []string `json:"push_whitelist_usernames,omitempty"`
	LimitMerge bool     `json:"enable_merge_whitelist"`
	Mergers    []string `json:"merge_whitelist_usernames,omitempty"`
}

// protector brings one repository's rules in line with a plan.
type protector struct {
	*repo
	bot      *Forge
	self     string
	plan     forge.Plan
	rules    rules
	branches []string
	Report
}

// Protect limits pushes and merges on the plan's enforced branches to allow-lists that hold bot's
// account. Its result holds also beside an error. The token must be an admin's.
func (f *Forge) Protect(ctx context.Context, name string, plan forge.Plan, bot *Forge) (Report, error) {
	p := &protector{repo: f.repo(name), bot: bot, plan: plan}
	if err := p.read(ctx); err != nil {
		return Report{}, err
	}
	var failures []error
	for _, name := range toProtect(plan, p.rules, p.branches) {
		failures = append(failures, p.protect(ctx, name))
	}
	for _, planned := range plan.Branches {
		p.remarkOnLockOut(ctx, planned)
	}
	if covering := p.rules.overCandidates(plan); covering != "" {
		failures = append(failures, fmt.Errorf("the rule %s %s. %s", covering, coversCandidates, freeCandidates))
	}
	return p.Report, errors.Join(failures...)
}

func (p *protector) read(ctx context.Context) (err error) {
	if p.self, err = p.bot.Self(ctx); err != nil {
		return err
	}
	if p.rules, err = p.readRules(ctx); err != nil {
		return err
	}
	if !slices.ContainsFunc(p.plan.Branches, func(b forge.PlannedBranch) bool { return strings.Contains(b.Name, "*") }) {
		return nil
	}
	branches, err := p.listBranches(ctx)
	for _, branch := range branches {
		p.branches = append(p.branches, branch.Name)
	}
	return err
}

// readRules takes an admin's token. This list has no pages.
func (r *repo) readRules(ctx context.Context) (all rules, err error) {
	_, err = get(ctx, r, "/branch_protections", &all)
	return all, err
}

func rulePath(name string) string { return "/branch_protections/" + url.PathEscape(name) }

func (p *protector) remark(remarks ...string) {
	for _, remark := range remarks {
		if !slices.Contains(p.Remarks, remark) {
			p.Remarks = append(p.Remarks, remark)
		}
	}
}

// remarkOnLockOut says where a rule keeps people from what only they can do.
func (p *protector) remarkOnLockOut(ctx context.Context, planned forge.PlannedBranch) {
	switch at := p.rules.applying(planned.Name); {
	case at < 0:
	case planned.Observe:
		if r := p.rules[at]; r.EnableMergeWhitelist && len(r.MergeWhitelistTeams) == 0 && slices.Equal(r.MergeWhitelistUsernames, []string{p.self}) {
			p.remark(fmt.Sprintf("only %s can merge into %s, where it only observes: open the rule %s to others", p.self, planned.Name, r.RuleName))
		}
	case !strings.Contains(planned.Name, "*"):
		if _, err := p.IsProtected(ctx, planned.Name); errors.Is(err, forge.ErrNotFound) {
			p.remark(planned.Name + " does not exist: correct branches in the config, or join its push allow-list to create it")
		}
	}
}

func (p *protector) protect(ctx context.Context, name string) (err error) {
	at := p.rules.applying(name)
	if at < 0 || len(p.lacking(ctx, p.rules[at])) > 0 {
		switch p.rules.remedyFor(name, p.plan, p.branches) {
		case eachBranch:
			p.remark("no one rule can cover just " + name + ", so each of its branches has its own: run setup again after making one")
			return nil
		case reorder:
			return fmt.Errorf("the rule %s comes before the rule %s, which therefore never applies: "+
				"under Settings > Branches, move that one up or delete it, and run setup again", p.rules[at].RuleName, name)
		case amendRule:
			err = p.amend(ctx, p.rules[at])
		case addRule:
			err = p.add(ctx, name)
		case copyRule:
			err = p.copyAhead(ctx, name, at)
		}
		if err != nil {
			return fmt.Errorf("protect %s: %w", name, err)
		}
		at = p.rules.applying(name)
		// The server drops from a list, without a word, whoever may not write.
		if at < 0 || len(p.lacking(ctx, p.rules[at])) > 0 {
			return fmt.Errorf("the rule for %s did not take %s: give that account write access, and run setup again", name, p.self)
		}
	}
	planned, _ := governing(p.plan, name)
	p.remark(p.rules[at].remarks(p.self, planned.Overrides)...)
	return nil
}

// listed reports whether landbot is on a list. A team that it cannot see into is none of its own.
func (p *protector) listed(ctx context.Context, logins, teams []string) bool {
	return slices.Contains(logins, p.self) || slices.ContainsFunc(teams, func(team string) bool {
		member, _ := p.bot.InTeam(ctx, p.owner+"/"+team, p.self)
		return member
	})
}

// lacking words the changes that would make a rule sound.
func (p *protector) lacking(ctx context.Context, r rule) []string {
	var changes []string
	if !r.limitsPushes() {
		changes = append(changes, "turned on the push allow-list of "+r.RuleName)
	}
	if !p.listed(ctx, r.PushWhitelistUsernames, r.PushWhitelistTeams) {
		changes = append(changes, fmt.Sprintf("put %s on the push allow-list of %s", p.self, r.RuleName))
	}
	if !r.EnableMergeWhitelist {
		changes = append(changes, "turned on the merge allow-list of "+r.RuleName)
	}
	if !p.listed(ctx, r.MergeWhitelistUsernames, r.MergeWhitelistTeams) {
		changes = append(changes, fmt.Sprintf("put %s on the merge allow-list of %s", p.self, r.RuleName))
	}
	return changes
}

func (p *protector) soundLists(ctx context.Context, r rule) allowLists {
	lists := allowLists{Push: true, LimitPush: true, LimitMerge: true}
	if !p.listed(ctx, r.PushWhitelistUsernames, r.PushWhitelistTeams) {
		lists.Pushers = append(slices.Clone(r.PushWhitelistUsernames), p.self)
	}
	if !p.listed(ctx, r.MergeWhitelistUsernames, r.MergeWhitelistTeams) {
		lists.Mergers = append(slices.Clone(r.MergeWhitelistUsernames), p.self)
	}
	return lists
}

// changed notes what a write did, and reads the rules as they now stand.
func (p *protector) changed(ctx context.Context, changes ...string) error {
	p.Changes = append(p.Changes, changes...)
	all, err := p.readRules(ctx)
	if err == nil {
		p.rules = all
	}
	return err
}

func (p *protector) amend(ctx context.Context, r rule) error {
	if err := send(ctx, p.repo, http.MethodPatch, rulePath(r.RuleName), p.soundLists(ctx, r)); err != nil {
		return err
	}
	return p.changed(ctx, p.lacking(ctx, r)...)
}

func (p *protector) add(ctx context.Context, name string) error {
	fresh := struct {
		Name string `json:"rule_name"`
		allowLists
	}{ruleNamed(name), p.soundLists(ctx, rule{})}
	if err := send(ctx, p.repo, http.MethodPost, "/branch_protections", fresh); err != nil {
		return err
	}
	return p.changed(ctx, fmt.Sprintf("protected %s, so that only %s may push and merge", name, p.self))
}

// copyAhead gives a name its own rule, with every setting of a wider one, also those that landbot does not know.
func (p *protector) copyAhead(ctx context.Context, name string, wider int) error {
	original := p.rules[wider].RuleName
	var settings map[string]json.RawMessage
	if _, err := get(ctx, p.repo, rulePath(original), &settings); err != nil {
		return err
	}
	delete(settings, "priority")
	settings["rule_name"], _ = json.Marshal(ruleNamed(name)) // a string cannot fail
	if err := send(ctx, p.repo, http.MethodPost, "/branch_protections", settings); err != nil {
		return err
	}
	if err := p.changed(ctx, fmt.Sprintf("gave %s its own rule, a copy of %s that comes before it", name, original)); err != nil {
		return err
	}
	own := slices.IndexFunc(p.rules, func(r rule) bool { return r.RuleName == ruleNamed(name) })
	if own < 0 {
		return errors.New("the new rule is gone")
	}
	copied := p.rules[own]
	if ahead := p.rules.applying(name); ahead >= 0 && ahead < own && copied.Priority != nil {
		if err := p.moveBehind(ctx, p.rules[ahead:own], *copied.Priority); err != nil {
			return err
		}
	}
	return p.amend(ctx, copied)
}

// moveBehind renumbers rules from the last up, so that they keep their own order at every moment.
func (p *protector) moveBehind(ctx context.Context, moved rules, priority int64) error {
	for i, r := range slices.Backward(moved) {
		if err := send(ctx, p.repo, http.MethodPatch, rulePath(r.RuleName), map[string]int64{"priority": priority + 1 + int64(i)}); err != nil {
			return err
		}
	}
	return nil
}
