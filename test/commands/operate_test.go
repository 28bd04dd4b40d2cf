package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/internal/life"
	"landbot/internal/server/admin"
	"landbot/internal/server/status"
	"landbot/internal/store"
	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/postgres"
	"landbot/test/testkit"
	"landbot/test/world"
)

func contentOf(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func adminPage(t *testing.T, w *world.World, path string) string {
	t.Helper()
	reply, err := http.Get("http://" + w.AdminListen + path)
	testkit.Must(t, err)
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(reply.Body)
	testkit.Must(t, err)
	return string(body)
}

func TestAnAdminPausesCancelsAndResumes(t *testing.T) {
	t.Parallel()
	for name, database := range map[string]func(testing.TB) string{"SQLite": func(testing.TB) string { return "" }, "PostgreSQL": postgres.URL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world.New(t, world.Options{Host: githubtest.New(t, githubtest.Options{HourlyQuota: 5000}), Settings: world.YAML{
				"database": database(t), "notify": `[{command: "cat >> told"}]`,
			}})
			w.WantWords(operate(t, w, exitError, "status"), "no landbot answers at http://"+w.AdminListen, "landbot serve")
			w.Serve()
			w.WantWords(operate(t, w, exitOK, "pause", "--reason", "release freeze"), w.Name+" is paused")
			kept := w.Open(w.Epic("wc-1", nil))
			dropped := w.OpenAs(world.Alice, w.Epic("wc-2", nil), forgetest.PullOptions{Title: "=HYPERLINK(1)\t\x1b[2J<!channel>"})
			stray := w.Open(w.Epic("wc-3", testkit.Files{"vault/policy": "mine\n"}))
			for _, epic := range []*world.Epic{kept, dropped, stray} {
				w.Ready(epic)
			}
			w.Hears(kept, "QUEUED")
			w.Hears(dropped, "QUEUED")
			w.WantRefused(stray, "scope")

			w.WantWords(operate(t, w, exitOK, "status"), "Needs you", "release freeze", "wc-1", "queued", "returned")
			w.WantWords(operate(t, w, exitOK, "status", "--tsv"), "\t'=HYPERLINK(1)  [2J<!channel>\t")
			var found status.Status
			testkit.Must(t, json.Unmarshal([]byte(operate(t, w, exitOK, "status", "--json", "--limit", "2")), &found))
			if len(found.Epics) != 2 || !found.More || !found.Repos[0].Paused {
				t.Errorf("status --json: %+v", found)
			}
			w.WantWords(adminPage(t, w, "/metrics"), fmt.Sprintf(`landbot_queue_depth{repo=%q,state="queued"} 2`, w.Name), fmt.Sprintf("landbot_paused{repo=%q} 1", w.Name))
			w.WantWords(adminPage(t, w, "/"), "wc-1")
			w.WantWords(operate(t, w, exitOK, "__complete", "pause", ""), w.Name)

			w.WantWords(operate(t, w, exitOK, "cancel", "WC-2"), "withdrawn")
			w.WantWords(w.Hears(dropped, "WITHDRAWN"), "An admin cancelled it.")
			w.WantWords(operate(t, w, exitError, "cancel", "wc-2"), "no open READY")
			w.WantWords(operate(t, w, exitError, "resume", "acme/typo"), "does not serve", w.Name)
			w.WantOut(kept)
			w.WantWords(operate(t, w, exitOK, "resume", strings.ToUpper(w.Name)), "is resumed")
			w.WantLanded(kept)
			w.WantOut(dropped)

			if landed := operate(t, w, exitOK, "events", "--kind", "landed,withdrawn", "--epic", "WC-1", "--repo", w.Name); strings.Count(landed, "\n") != 1 {
				t.Errorf("events: %s", landed)
			}
			w.WantWords(operate(t, w, exitError, "events", "--kind", "lnded"), "is not one of")
			w.WantWords(adminPage(t, w, "/metrics"),
				`landbot_verdicts_total{verdict="landed"} 1`, `landbot_check_verdicts_total{check="scope",verdict="refused"} 1`,
				"landbot_time_to_land_seconds_count 1", `landbot_gate_runs_total{result="red"} 0`, "landbot_database_up 1",
				`landbot_forge_quota_remaining{account="acme",forge="hub"} 4`, "landbot_last_good_pass_age_seconds{")
			if strings.Contains(adminPage(t, w, "/metrics"), `landbot_forge_calls_total{forge="hub",kind="write",status="2xx"} 0`) {
				t.Error("no write to the forge was counted")
			}
			told := filepath.Join(w.Dir, "told")
			w.Until("the landing is notified", func() bool { return strings.Contains(contentOf(told), "wc-1 landed "+kept.URL) })
			w.WantWords(contentOf(told), `"session":"s1"`, "wc-3 was refused (scope)")
			for _, prose := range []string{"vault", "freeze", "channel"} {
				if strings.Contains(contentOf(told), prose) {
					t.Errorf("a notification holds %q", prose)
				}
			}
		})
	}
}

func TestAPauseEndsByItself(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{Host: githubtest.New(t, githubtest.Options{})})
	_, port, _ := strings.Cut(w.AdminListen, ":")
	if got := admin.URLOf(":" + port); got != "http://"+w.AdminListen || admin.URLOf("0.0.0.0:"+port) != got || admin.URLOf("[::]:"+port) != got {
		t.Errorf("a port on every address is reached at %s", got)
	}
	w.Serve()
	w.WantWords(operate(t, w, exitError, "pause", "--for", "soon"), "duration")
	w.WantWords(operate(t, w, exitError, "pause", "--until", "2001-01-01"), "in the past")
	w.WantWords(operate(t, w, exitError, "pause", ""), "empty")
	operate(t, w, exitOK, "pause", filepath.Base(w.Name), "--for", "2h")
	epic := w.Open(w.Epic("wc-1", nil))
	w.Ready(epic)
	w.Hears(epic, "QUEUED")
	w.Restart()
	w.WantWords(operate(t, w, exitOK, "status"), "paused")
	w.WantOut(epic)
	w.Clock.Skip(3 * time.Hour)
	w.WantLanded(epic)
}

func TestFollowingEventsSurvivesARestart(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{Host: githubtest.New(t, githubtest.Options{})})
	const backlog = 2*admin.MaxEvents + 5
	w.Store(func(ctx context.Context, db *store.Store) error {
		return db.Write(ctx, func(tx *store.Tx) (err error) {
			for range backlog {
				err = errors.Join(err, tx.Log(ctx, life.Event{Repo: w.Name, Kind: life.EventGateRun}))
			}
			return err
		})
	})
	w.Serve()
	if lines := strings.Count(operate(t, w, exitOK, "events"), "\n"); lines != backlog {
		t.Errorf("events printed %d of %d", lines, backlog)
	}
	out, err := os.Create(filepath.Join(w.Dir, "followed"))
	testkit.Must(t, err)
	follower := w.Command("events", "--follow", "--last", "1")
	follower.Stdout, follower.Stderr = out, out
	testkit.Must(t, follower.Start())
	t.Cleanup(func() { _ = follower.Process.Kill() })
	sees := func(words string) {
		w.Until(words, func() bool { return strings.Contains(contentOf(out.Name()), words) })
	}
	sees("gate-run")
	operate(t, w, exitOK, "pause")
	sees("repo-paused")
	w.Stop()
	sees("went away")
	w.Serve()
	operate(t, w, exitOK, "resume")
	sees("repo-resumed")
	testkit.Must(t, follower.Process.Signal(os.Interrupt))
	if err := follower.Wait(); err != nil || strings.Count(contentOf(out.Name()), `"id"`) != 3 {
		t.Errorf("%v after:\n%s", err, contentOf(out.Name()))
	}
}

func TestAReloadTakesAGoodConfigAndLeavesABadOne(t *testing.T) {
	t.Parallel()
	w := world.New(t, world.Options{Host: githubtest.New(t, githubtest.Options{}), Policy: world.YAML{"mode": "observe"}})
	w.Serve()
	if info, err := os.Stat(admin.TokenPath(w.DataDir())); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the token's file: %v, %v", info, err)
	}
	made, err := admin.Token(w.Config())
	testkit.Must(t, err)
	resume := func() error {
		_, err := admin.Client{URL: "http://" + w.AdminListen, Token: made}.Resume(t.Context(), admin.Resume{})
		return err
	}
	logs := func(words string) { w.Until(words, func() bool { return strings.Contains(w.Log(), words) }) }

	w.Set(world.YAML{"admin_token": "a-token-from-the-config", "pol": "1s"})
	w.Reload()
	logs(`the old one stays in force","code":"config"`)
	testkit.Must(t, resume())

	w.Configure(world.YAML{"mode": ""})
	w.Set(world.YAML{"pol": "", "notify": `[{command: "cat >> told"}]`})
	w.Reload()
	logs("config reloaded")
	if refused, _ := errors.AsType[*admin.Error](resume()); refused == nil || refused.Status != http.StatusUnauthorized {
		t.Errorf("the old token gets %v", refused)
	}
	operate(t, w, exitOK, "resume")
	epic := w.Open(w.Epic("wc-1", nil))
	w.Ready(epic)
	w.WantLanded(epic)
	w.Until("the new sink is told", func() bool { return strings.Contains(contentOf(filepath.Join(w.Dir, "told")), "wc-1 landed") })
}
