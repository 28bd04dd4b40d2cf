package stories

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/forge"
	"landbot/internal/server/status"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/githubtest"
	"landbot/test/recordtest"
	"landbot/test/world"
)

// brokenSetUp is a way in which an admin's mistake lets nothing land.
type brokenSetUp struct {
	policy  world.YAML
	onGitea bool
	// spoil runs before the server starts and READY is said. It returns the admin's repair.
	spoil func(t *testing.T, w *world.World, epic *world.Epic) (mend func())
	slow  bool   // only time tells it from an outage
	cause string // what doctor and "Needs you" must say
	reply string // what the worker must read, if that is not the cause
}

var byChecks = world.YAML{"gate": "{checks: [ci/test], slots: 1}"}

func passing(w *world.World, name string) {
	w.RunCI(&world.CI{Name: name, Judge: world.FailsWith("never")})
}

func reconfigure(w *world.World, policy world.YAML) func() {
	return func() {
		w.Configure(policy)
		w.Restart()
	}
}

func hub(w *world.World) *githubtest.Server { return w.Host.(*githubtest.Server) }

var brokenSetUps = map[string]brokenSetUp{
	"a branch named landbot": {policy: byChecks, cause: "A branch named landbot", spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
		passing(w, "ci/test")
		w.Server.Run("branch", "landbot", "main")
		return func() { w.Server.Run("branch", "-D", "landbot") }
	}},
	"main is renamed": {cause: "no branch main", spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
		w.Server.Run("branch", "-m", "main", "trunk")
		return func() { w.Server.Run("branch", "-m", "trunk", "main") }
	}},
	"candidates are declined": {policy: byChecks, cause: "declined the gate's candidate", spoil: func(t *testing.T, w *world.World, _ *world.Epic) func() {
		passing(w, "ci/test")
		return declinePath(t, w, "refs/heads/landbot/*", "README.md")
	}},
	"the hook trusts another key": {cause: "not a trusted key", spoil: func(t *testing.T, w *world.World, _ *world.Epic) func() {
		w.InstallHook()
		w.Server.Run("config", "landbot.key", string(ssh.MarshalAuthorizedKey(recordtest.NewKey(t).PublicKey())))
		return w.InstallHook
	}},
	"the gate's check is misnamed": {policy: byChecks, cause: "seen instead: CI / test", spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
		passing(w, "CI / test")
		return reconfigure(w, world.YAML{"gate": "{checks: [CI / test]}"})
	}},
	"CI does not run on candidates": {policy: byChecks, slow: true, cause: "did not start", spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
		return func() { passing(w, "ci/test") }
	}},
	"a required check is misnamed": {
		policy: world.YAML{"required_checks": "[ci/test]"}, cause: "seen instead: test",
		spoil: func(t *testing.T, w *world.World, epic *world.Epic) func() {
			w.SetCheck(t, world.Bob, epic.SHA, "test", forge.Success)
			return reconfigure(w, world.YAML{"required_checks": "[test]"})
		},
	},
	"a required check never runs": {
		policy: world.YAML{"required_checks": "[ci/test]"}, slow: true, cause: "not begun within an hour",
		spoil: func(t *testing.T, w *world.World, epic *world.Epic) func() {
			return func() { w.SetCheck(t, world.Bob, epic.SHA, "ci/test", forge.Success) }
		},
	},
	"the gate's command fails on main": {
		policy: world.YAML{"gate": "{command: no-such-runner, sandbox: none}"}, cause: "failed on main itself",
		spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
			return reconfigure(w, world.YAML{"gate": "{command: sh check.sh, sandbox: none}"})
		},
	},
	"the App may not push": {slow: true, cause: "403", reply: "on its own side", spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
		hub(w).Grant(forgetest.Org, "contents", "read")
		return func() { hub(w).Grant(forgetest.Org, "contents", "write") }
	}},
	"classic protection is hidden": {cause: "classic protection", reply: "on its own side", spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
		fake(w).ProtectClassic("main", 0)
		hub(w).Grant(forgetest.Org, "administration", "")
		return func() { hub(w).Grant(forgetest.Org, "administration", "read") }
	}},
	"the workers' team cannot be read": {
		slow: true, cause: "agents", reply: "cannot take it in yet",
		spoil: func(t *testing.T, w *world.World, _ *world.Epic) func() {
			w.Configure(world.YAML{"workers": "[" + hub(w).Team(t, "agents", world.Alice) + "]"})
			hub(w).Grant(forgetest.Org, "members", "")
			return func() { hub(w).Grant(forgetest.Org, "members", "read") }
		},
	},
	"the branch is locked": {cause: "GH006", spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
		fake(w).SetClassic("main", githubtest.Classic{Locked: true})
		return func() { fake(w).SetClassic("main", githubtest.Classic{}) }
	}},
	"a ruleset has no bypass": {cause: "GH013", spoil: func(t *testing.T, w *world.World, _ *world.Epic) func() {
		fake(w).SetRules(t, "linear", "main", `[{"type": "required_linear_history"}]`)
		fake(w).SetBypass(t, "linear", "")
		return func() { fake(w).SetBypass(t, "linear", "always") }
	}},
	"the gate needs a submodule that cannot be fetched": {
		policy: world.YAML{"gate": "{command: test -f lib/README.md, sandbox: none}"}, cause: `the submodule "lib"`,
		spoil: func(_ *testing.T, w *world.World, _ *world.Epic) func() {
			w.Work.Run("checkout", "-q", "main")
			w.Work.Run("update-index", "--add", "--cacheinfo", "160000,"+string(w.Main())+",lib")
			w.Work.Run("checkout-index", "lib")
			w.Work.Commit("a submodule", files{".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = ../gone.git\n"})
			w.Server.Run("fetch", "-q", w.Work.Dir, "main:main")
			return reconfigure(w, world.YAML{"gate": "{command: sh check.sh, sandbox: none}"})
		},
	},
	"landbot is not on the allow-list": {onGitea: true, cause: "Not allowed to push", spoil: func(t *testing.T, w *world.World, _ *world.Epic) func() {
		allow := func(login string) {
			w.HostedRepo.(*giteatest.Repo).Call(t, giteatest.Admin, "PATCH", "/branch_protections/main", giteatest.JSON{"push_whitelist_usernames": []string{login}}, nil)
		}
		allow(world.Dave)
		return func() { allow(giteatest.Bot) }
	}},
}

// soundWorld is set up as the docs say, so that doctor finds no fault.
func soundWorld(t *testing.T, options world.Options, onGitea bool) *world.World {
	t.Parallel()
	var admin string
	if onGitea {
		server := giteatest.Shared(t)
		options.Host, admin = server, server.Token(giteatest.Admin)
	} else {
		server := githubtest.New(t, githubtest.Options{}) // permissions and the webhook are the whole App's
		options.Host, admin = server, server.Token(githubtest.Admin)
	}
	options.NoWebhooks = true
	w := world.New(t, options)
	setup := w.Command("setup")
	setup.Env = append(setup.Env, "LANDBOT_SETUP_TOKEN="+admin)
	if out := w.Finished(setup); out.Code != 0 {
		t.Fatal(out)
	}
	return w
}

func TestWhatOnlyAnAdminCanMendIsToldEverywhere(t *testing.T) {
	t.Parallel()
	for name, broken := range brokenSetUps {
		t.Run(name, func(t *testing.T) {
			w := soundWorld(t, policy(broken.policy), broken.onGitea)
			epic := w.Open(w.Epic("wc-3", nil))
			mend := broken.spoil(t, w, epic)
			w.Serve()
			if !broken.onGitea {
				hub(w).SendWebhooks(w.WebhookURL())
			}
			w.Ready(epic)
			// Each look moves the clock, or the story would wait out landbot's patience.
			eventually := func(what string, hurried bool, done func() bool) {
				t.Helper()
				w.Until(what, func() bool {
					if hurried {
						w.Clock.Skip(20 * time.Minute)
					}
					return done()
				})
			}
			told := func(reply string) bool {
				return strings.Contains(reply, cmp.Or(broken.reply, broken.cause)) && strings.Contains(reply, "needs an admin")
			}
			eventually("the worker to be told", broken.slow, func() bool { return slices.ContainsFunc(w.Replies(epic.Number), told) })
			w.Until("the admin to be told", func() bool {
				return slices.ContainsFunc(w.Overview().Needs, func(need status.Need) bool { return strings.Contains(need.Message, broken.cause) })
			})
			if said := w.Run(1, "doctor").Stdout; !regexp.MustCompile(`(?m)^FAIL .*` + regexp.QuoteMeta(broken.cause)).MatchString(said) {
				t.Errorf("doctor does not name the cause:\n%s", said)
			}
			w.WantOut(epic)

			mend()
			eventually("the landing", true, func() bool { return w.Holds(epic.SHA) })
			w.WantLanded(epic)
			w.Until("nothing to be needed", func() bool { return len(w.Overview().Needs) == 0 })
			w.Run(0, "doctor")
		})
	}
}

func TestRehearsalRunsARealCandidateAndComparesTheNames(t *testing.T) {
	w := soundWorld(t, policy(world.YAML{"gate": "{checks: [ci/test]}", "watch": "{checks: [deploy]}"}), false)
	hub(w).SendWebhooks(w.WebhookURL())
	w.DropWebhooks(t, true) // no server runs, and doctor would report the failed deliveries
	w.WantWords(w.Run(0, "doctor").Stdout, "gate: not run", "server: none answers")
	w.WantWords(w.Run(1, "doctor", "--rehearse", "--wait", "1ms").Stdout, "the check ci/test has not appeared on a candidate for main")

	ci := w.RunCI(&world.CI{Name: "CI / test", Judge: world.FailsWith("never")})
	w.WantWords(w.Run(1, "doctor", "--rehearse").Stdout, "ci/test has not appeared", "seen instead: CI / test")
	w.Configure(world.YAML{"gate": "{checks: [CI / test]}"})
	main := w.Main()
	w.WantWords(w.Run(0, "doctor", "--rehearse").Stdout, "gate: passes on main", "deploy has not appeared on the candidate")
	tested := ci.Tested()
	if left := candidates(w); len(left) > 0 || w.Main() != main || w.Server.ID(string(tested[len(tested)-1])+"^{tree}") != w.Server.ID("main^{tree}") {
		t.Errorf("it tested %v, and left %v", tested, left)
	}

	w.Server.Run("branch", "landbot/main", "main")
	w.WantWords(w.Run(1, "doctor").Stdout, "FAIL     "+w.Name+" candidates: A branch named landbot/main")
}

func TestRehearsalRunsTheCommandWithoutAForge(t *testing.T) {
	w := onPlainRemote(t, world.YAML{"gate": `{command: "cat README.md; exit 3", sandbox: none}`})
	w.WantWords(w.Run(1, "doctor", "--rehearse").Stdout, "no remote with its branch")
	rehearse := func() world.Output {
		return w.Finished(w.InCheckout(w.Work, "doctor", "--rehearse", "--config", w.ConfigPath()))
	}
	failing := rehearse()
	w.WantWords(failing.Stdout, "FAIL     acme/toy gate: The gate's command failed on main itself", "| toy")
	w.Configure(world.YAML{"gate": "{command: sh check.sh, sandbox: none}"})
	if passing := rehearse(); failing.Code != 1 || passing.Code != 0 || !strings.Contains(passing.Stdout, "passes on main") {
		t.Errorf("it exited %d, and then %+v", failing.Code, passing)
	}
}
