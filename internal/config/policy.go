package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git/refname"
	"landbot/internal/protocol"
	"landbot/internal/protocol/scope"
)

const (
	defaultBranch        = "main"
	defaultPriorityLabel = "priority"
	defaultTimeout       = time.Hour
)

var defaultEvidence = Evidence{Required: true, HandoffDir: "handoff", RunsDir: "runs"}

// Find returns the first entry for a repository and branch, or nil. An empty branch means any.
func (c *Config) Find(repo, branch string) *Repo {
	for i := range c.Repos {
		if r := &c.Repos[i]; r.Governs(repo) && (branch == "" || r.HasBranch(branch)) {
			return r
		}
	}
	return nil
}

// Governs reports whether the entry names the repository, ignoring case.
func (r *Repo) Governs(repo string) bool {
	if owner, all := strings.CutSuffix(r.Name, "/*"); all {
		return strings.EqualFold(owner, path.Dir(repo))
	}
	return strings.EqualFold(r.Name, repo)
}

// HasBranch reports whether the entry lands on the branch. No wildcard takes in landbot's own.
func (r *Repo) HasBranch(branch string) bool {
	ref := refname.Branch(branch)
	return !strings.HasPrefix(ref, refname.Heads+ownBranches) && refname.Matches(refname.Heads, r.Branches, ref)
}

// MatchesEpic reports whether the rule's epic, if it has one, matches the id.
func (r Rule) MatchesEpic(id protocol.EpicID) bool {
	matched, _ := path.Match(strings.ToLower(r.Epic), id.Key()) // a loaded pattern holds only * as a special
	return r.Epic == "" || matched
}

// Standalone is the policy for a command line with no config: the defaults, and one rule for
// everyone. With no scope patterns there is no rule, so only a brief gives a scope.
func Standalone(name string, scopePatterns, fencePatterns []string) (*Repo, error) {
	fence, err := fenceWith(nil)
	if err != nil {
		return nil, err
	}
	defaults := Repo{
		Name: name, Branches: []string{defaultBranch}, Fence: fence, Evidence: defaultEvidence,
		Sandbox: Sandbox{Timeout: defaultTimeout}, PriorityLabel: defaultPriorityLabel,
	}
	return defaults.WithFlags(scopePatterns, fencePatterns)
}

// WithFlags is the policy under --scope, which takes the place of its rules, and --fence, which
// adds to its fence. Its digest differs, so a record shows that the config alone did not judge.
func (r Repo) WithFlags(scopePatterns, fencePatterns []string) (*Repo, error) {
	paths, err := scope.NewSet(scopePatterns...)
	if err != nil {
		return nil, fmt.Errorf("scope: %w", err)
	}
	if !paths.Empty() {
		r.Rules = []Rule{{Scope: scope.Scope{Paths: paths}, EvidenceRequired: r.Evidence.Required, RedFirst: r.Tests != nil && r.Tests.RedFirst}}
	}
	if len(fencePatterns) > 0 {
		if r.Fence, err = scope.NewFoldedSet(slices.Concat(r.Fence.Patterns(), fencePatterns)...); err != nil {
			return nil, fmt.Errorf("fence: %w", err)
		}
	}
	r.Digest = r.digest()
	return &r, nil
}

// digest hashes the entry's meaning. It embeds Repo, so that a new field counts without a change
// here; the fields beside it shadow those whose spelling or order says nothing.
func (r *Repo) digest() string {
	canonical := *r
	canonical.Digest, canonical.Name = "", strings.ToLower(r.Name)
	canonical.Workers, canonical.Coordinators, canonical.Owners = logins(r.Workers), logins(r.Coordinators), logins(r.Owners)
	canonical.Branches, canonical.ProtectedTags = sorted(r.Branches), sorted(r.ProtectedTags)
	canonical.Evidence.Results, canonical.RequiredChecks = sorted(r.Evidence.Results), sortedChecks(r.RequiredChecks)
	canonical.Rules = slices.Clone(r.Rules)
	for i, rule := range r.Rules {
		canonical.Rules[i].Epic, canonical.Rules[i].User = strings.ToLower(rule.Epic), strings.ToLower(rule.User)
		canonical.Rules[i].Approvers = logins(rule.Approvers)
	}
	if r.Gate != nil {
		canonical.Gate = new(*r.Gate)
		canonical.Gate.Checks, canonical.Gate.Quarantine = sortedChecks(r.Gate.Checks), sorted(r.Gate.Quarantine)
	}
	if r.Watch != nil {
		canonical.Watch = new(*r.Watch)
		canonical.Watch.Checks = sortedChecks(r.Watch.Checks)
	}
	encoded, _ := json.Marshal(struct { // plain data, which always encodes
		Repo
		OwnerKeys, OverrideKeys []string
	}{canonical, fingerprints(r.OwnerKeys), fingerprints(r.OverrideKeys)})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(encoded))
}

// ScopeDigest changes when what the entry allows any epic to touch may have.
func (r *Repo) ScopeDigest() string {
	var scopes []Rule
	for _, rule := range r.Rules {
		scopes = append(scopes, Rule{Epic: rule.Epic, Profile: rule.Profile, User: rule.User, Scope: rule.Scope})
	}
	return (&Repo{Rules: scopes, BriefLimit: r.BriefLimit}).digest()
}

func sorted(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func logins(accounts []string) []string {
	return sorted(strings.Fields(strings.ToLower(strings.Join(accounts, " "))))
}

func sortedChecks(checks []Check) []Check {
	return slices.SortedFunc(slices.Values(checks), func(a, b Check) int {
		return slices.Compare([]string{a.Name, a.From}, []string{b.Name, b.From})
	})
}

func fingerprints(keys []ssh.PublicKey) []string {
	var prints []string
	for _, key := range keys {
		prints = append(prints, ssh.FingerprintSHA256(key))
	}
	return sorted(prints)
}

// Policies is the config's entries for one repository, in order.
type Policies []*Repo

// For is the entry that governs a branch, or nil.
func (p Policies) For(branch string) *Repo {
	for _, policy := range p {
		if policy.HasBranch(branch) {
			return policy
		}
	}
	return nil
}

// OrFirst is the entry that governs a branch, or else the first.
func (p Policies) OrFirst(branch string) *Repo { return cmp.Or(p.For(branch), p[0]) }

// AnyRole is an entry in which everyone has each role that they have on any branch.
func (p Policies) AnyRole() *Repo {
	var all Repo
	for _, policy := range p {
		all.Workers = append(all.Workers, policy.Workers...)
		all.Coordinators = append(all.Coordinators, policy.Coordinators...)
		all.Owners = append(all.Owners, policy.Owners...)
	}
	return &all
}
