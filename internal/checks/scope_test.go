package checks

import (
	"testing"

	"landbot/internal/git/object"
	"landbot/internal/protocol/scope"
)

func TestEveryChangedPathMustBeInScope(t *testing.T) {
	table{
		"any change inside passes": {changing(added("src/a"), edited("src/b"), deleted("src/c")), nil},
		"each path outside is refused once, with its way back": {
			changing(edited("src/count"), edited("ci/run"), added("vault/key"), deleted("LICENSE")),
			findings{
				refuses(Scope, "ci/run", "ci/run is outside this epic's scope (src/)", "`git checkout origin/main -- ci/run`", "ask for a grant"),
				refuses(Scope, "vault/key", "is outside", "`git rm -- vault/key`"),
				refuses(Scope, "LICENSE", "is outside", "`git checkout origin/main -- LICENSE`"),
			},
		},
		"a path that only the merge changes is refused": {
			func(f *Facts) { f.Merge.Changes = []object.Change{edited("vault/count")} },
			findings{refuses(Scope, "vault/count", "A rename on main carries your change there")},
		},
		"a path that only the work changes is refused": {
			func(f *Facts) { f.Work.Changes = []object.Change{edited("vault/count")} },
			findings{refuses(Scope, "vault/count", "git checkout")},
		},
		"stacked work answers for its own changes only": {
			func(f *Facts) {
				f.Head.Stacked = []int{4}
				f.Work.Changes, f.Merge.Changes = []object.Change{edited("ci/run")}, []object.Change{edited("vault/theirs")}
			},
			findings{waits(Head, ""), refuses(Scope, "ci/run")},
		},
		"an excepted path is refused": {
			func(f *Facts) { f.Policy.Rule.Except = scope.MustSet("src/count") },
			findings{refuses(Scope, "src/count", "excluded from this epic's scope (not src/count)")},
		},
		"where only new files may go, old ones stay": {
			func(f *Facts) {
				f.Policy.Rule.NewOnly = scope.MustSet("db/")
				changes(f, added("db/2.sql"), edited("db/1.sql"))
			},
			findings{refuses(Scope, "db/1.sql", "exists already", "only add new files")},
		},
		"an empty scope allows nothing": {
			func(f *Facts) { f.Policy.Rule = &scope.Scope{} },
			findings{refuses(Scope, "src/count", "(no paths)")},
		},
		"an epic with no scope is refused": {
			func(f *Facts) { f.Policy.Rule = nil },
			findings{refuses(Scope, "", "No rule and no brief gives wc-3 a scope")},
		},
		"the fix quotes a path for the shell": {
			changing(added("it's $(here)")),
			findings{refuses(Scope, "it's $(here)", `git rm -- 'it'\''s $(here)'`)},
		},
	}.judge(t, passing)
}

func TestAnEpicsOwnEvidenceNeedsNoScope(t *testing.T) {
	table{
		"its handoff may be edited":     {changing(edited(handoffFile)), nil},
		"but not deleted":               {changing(deleted(handoffFile)), findings{refuses(Scope, handoffFile)}},
		"nor be a link":                 {changing(symlinked(handoffFile)), findings{refuses(Scope, handoffFile)}},
		"another's handoff is refused":  {changing(added("handoff/wc-4.json")), findings{refuses(Scope, "handoff/wc-4.json")}},
		"a run may be added":            {changing(added(runFile)), nil},
		"a run may not be edited":       {changing(edited(runFile)), findings{refuses(Scope, runFile, "exists already")}},
		"a run may not be deleted":      {changing(deleted(runFile)), findings{refuses(Scope, runFile, "exists already")}},
		"a run may not be a link":       {changing(symlinked(runFile)), findings{refuses(Scope, runFile, "is outside")}},
		"a file further down is no run": {changing(added("runs/old/run-1.json")), findings{refuses(Scope, "runs/old/run-1.json")}},
	}.judge(t, passingWithEvidence)
}

func TestBriefsAndGrantsGiveScope(t *testing.T) {
	briefed := func() Facts {
		f := passing()
		f.Policy.Rule, f.Policy.Assigned, f.Policy.BriefBranch = nil, paths("src/", "ci/"), "claude/wc-3"
		return f
	}
	table{
		"a brief allows its paths": {changing(edited("ci/run")), nil},
		"and no others":            {changing(edited("vault/key")), findings{refuses(Scope, "vault/key", "scope (src/, ci/)")}},
		"a grant adds to a rule": {
			func(f *Facts) {
				f.Policy.Rule = paths("docs/")
				changes(f, edited("docs/a.md"), edited("ci/run"))
			},
			nil,
		},
		"no brief reaches past the limit": {
			func(f *Facts) {
				f.Policy.BriefLimit = scope.MustSet("src/")
				changes(f, edited("src/count"), edited("ci/run"))
			},
			findings{refuses(Scope, "ci/run", "beyond what any brief or grant may give (src/)")},
		},
		"the limit itself allows nothing": {
			func(f *Facts) {
				f.Policy.BriefLimit = scope.MustSet("docs/")
				changes(f, edited("docs/a.md"))
			},
			findings{refuses(Scope, "docs/a.md", "is outside")},
		},
		"the limit does not bind a rule": {func(f *Facts) { f.Policy.Rule, f.Policy.BriefLimit = paths("src/"), scope.MustSet("docs/") }, nil},
		"another branch cannot use the brief": {
			func(f *Facts) { f.Pull.Branch = "claude/other" },
			findings{refuses(Scope, "", "The brief is for the branch claude/wc-3")},
		},
		"nor can a fork's branch of the same name": {
			func(f *Facts) { f.Pull.Fork = true },
			findings{refuses(Scope, "", "The brief is for the branch claude/wc-3 of this repository")},
		},
		"a fork passes where no branch is named": {func(f *Facts) { f.Pull.Fork, f.Policy.BriefBranch = true, "" }, nil},
	}.judge(t, briefed)
}
