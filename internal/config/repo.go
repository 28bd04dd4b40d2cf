package config

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"landbot/internal/git/refname"
	"landbot/internal/protocol/scope"
)

// builtInFence holds whole folders, since a workflow may call a local action beside it.
var builtInFence = []string{".github/", ".gitea/", ".forgejo/", "control-room.json"}

// ownBranches is where landbot pushes candidates.
const ownBranches = "landbot/"

const needsForge = "needs a forge; set forge in this entry, or leave this key out"

var (
	hostedName  = regexp.MustCompile(`^[\w.-]+/(?:[\w.-]+|\*)$`)
	plainName   = regexp.MustCompile(`^[\w.-]+(?:/[\w.-]+)*(?:/\*)?$`)
	account     = regexp.MustCompile(`^@?[\w.-]+(?:\[bot\]|/[\w.-]+)?$`)
	refPattern  = regexp.MustCompile(`^[^\s~^:?\[\\,/-][^\s~^:?\[\\,]*$`)
	epicPattern = regexp.MustCompile(`^[A-Za-z0-9.*-]+$`)
	profileName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
)

func readRepo(s *section, forges []string) Repo {
	r := Repo{
		Forge:             s.get("forge").text(""),
		Branches:          readBranches(s.get("branches")),
		Observe:           s.get("mode").oneOf("enforce", "observe") == "observe",
		BranchPrefix:      s.get("branch_prefix").matching(refPattern, "the start of a branch's name, such as claude/"),
		Workers:           each(s.get("workers"), value.account),
		Coordinators:      each(s.get("coordinators"), value.account),
		Owners:            each(s.get("owners"), value.account),
		OwnerKeys:         each(s.get("owner_keys"), value.publicKey),
		OverrideKeys:      each(s.get("override_keys"), value.publicKey),
		BriefLimit:        s.get("brief_limit").paths(),
		ProtectedTags:     each(s.get("protected_tags"), func(v value) string { return v.ref(refname.Tags) }),
		Evidence:          readEvidence(s.get("evidence").section()),
		RequiredChecks:    each(s.get("required_checks"), readCheck),
		Tests:             readTests(s.get("tests")),
		Guards:            readGuards(s.get("guards")),
		UnionMerge:        s.get("union_merge").paths(),
		AutoResolve:       s.get("auto_resolve").paths(),
		Regenerate:        each(s.get("regenerate"), readRegenerate),
		Watch:             readWatch(s.get("watch")),
		Desk:              readDesk(s.get("desk")),
		PriorityLabel:     s.get("priority_label").text(defaultPriorityLabel),
		ReadyAfterQuiet:   s.get("ready_after_quiet").duration(0),
		PauseOnUnrecorded: s.get("on_unrecorded").oneOf("alert", "pause") == "pause",
	}
	r.Fence, _ = fenceWith(s.get("fence").paths().Patterns()) // each pattern has been validated
	r.Gate, r.Sandbox = readGate(s.get("gate"), &r)
	r.Rules = each(s.get("rules"), func(v value) Rule { return readRule(v.section(), &r) })
	if r.Forge == "" {
		r.Name = s.get("name").required().matching(plainName, "a name such as acme/wordcount, or acme/*")
		s.forbid(needsForge, "required_checks", "watch", "desk", "ready_after_quiet", "priority_label")
	} else {
		r.Name = s.get("name").required().matching(hostedName, "owner/name, or owner/*")
		checkForge(s, &r, forges)
	}
	if limit := s.get("brief_limit"); limit.present() && len(limit.node.Content) == 0 && limit.node.Value == "" {
		limit.fail("is empty; list what briefs may give, or leave it out for no limit")
	}
	if !r.UnionMerge.Empty() && r.Gate == nil {
		s.get("union_merge").fail("needs a gate, since nobody has tested a file that keeps both sides")
	}
	if !r.AutoResolve.Empty() && r.Gate == nil {
		s.get("auto_resolve").fail("needs a gate, since nobody has tested a conflict that landbot settles")
	}
	if r.Tests != nil && r.Gate == nil {
		s.get("tests").fail("needs a gate, which runs the tests")
	}
	s.finish()
	if len(s.r.problems) == 0 {
		r.Digest = r.digest()
	}
	return r
}

func checkForge(s *section, r *Repo, forges []string) {
	switch {
	case len(forges) == 0:
		s.get("forge").fail("names a forge, but there are none under forges")
	case !slices.Contains(forges, r.Forge):
		s.get("forge").fail("is not under forges; the nearest name is %s", nearest(r.Forge, forges))
	}
	if len(r.Workers) == 0 {
		s.get("workers").fail("is required with a forge: list the logins or teams whose READY counts")
	}
}

func fenceWith(patterns []string) (scope.Set, error) {
	return scope.NewFoldedSet(slices.Concat(builtInFence, patterns)...)
}

func (v value) account() string {
	return strings.TrimPrefix(v.matching(account, "one login or org/team; write several as [alice, bob]"), "@")
}

func (v value) ref(folder string) string {
	name := strings.TrimPrefix(v.matching(refPattern, "a name that git accepts, which may hold *"), folder)
	if strings.Contains(name, "..") || strings.Contains(name, "//") || strings.HasSuffix(name, "/") || strings.Count(name, "*") > scope.MaxPatternStars {
		v.fail("must be a name that git accepts; write release/* for the names under release/")
	}
	return name
}

func readBranches(v value) []string {
	if !v.present() {
		return []string{defaultBranch}
	}
	branches := each(v, func(item value) string {
		branch := item.ref(refname.Heads)
		if strings.HasPrefix(branch+"/", ownBranches) {
			item.fail("branches under %s are landbot's own, for untested candidates", ownBranches)
		}
		return branch
	})
	if len(branches) == 0 {
		v.fail("is empty; leave it out for %s", defaultBranch)
	}
	return branches
}

func (v value) paths() scope.Set {
	patterns := each(v, func(item value) string {
		pattern := item.text("")
		if pattern == "" {
			return ""
		} else if err := scope.Validate(pattern); err != nil {
			item.fail("%v", err)
			return ""
		} else if strings.Contains(pattern, ", ") && item.node == v.node {
			item.fail("write several patterns in brackets: [src/, docs/]")
		}
		return pattern
	})
	return scope.MustSet(slices.DeleteFunc(patterns, func(pattern string) bool { return pattern == "" })...)
}

func readEvidence(s *section) Evidence {
	defer s.finish()
	return Evidence{
		Required:   s.get("required").flag(defaultEvidence.Required),
		HandoffDir: s.get("handoff_dir").folder(defaultEvidence.HandoffDir),
		RunsDir:    s.get("runs_dir").folder(defaultEvidence.RunsDir),
		Results:    each(s.get("results"), func(v value) string { return v.text("") }),
	}
}

// folder reads a folder inside the repository. The root is none: new files there would escape the scope.
func (v value) folder(fallback string) string {
	folder := path.Clean(strings.TrimLeft(v.text(fallback), "/"))
	if scope.Validate(folder) != nil || strings.ContainsAny(folder, `*\`) {
		v.fail("must be a folder inside the repository, such as %s", fallback)
	}
	return folder
}
