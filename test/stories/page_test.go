package stories

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"landbot/internal/server/service"
	"landbot/internal/server/status"
	"landbot/test/browser"
	"landbot/test/postgres"
	"landbot/test/testkit"
	"landbot/test/world"
)

// page is a tab of a real browser on the dashboard at an address.
type page struct {
	t    *testing.T
	tab  context.Context
	root string
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	testkit.Must(p.t, chromedp.Do(p.tab, steps...))
}

func (p page) open(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.root + path))
}

// shows waits until the first element that a selector finds holds each of the words.
func (p page) shows(selector string, words ...string) {
	p.t.Helper()
	for _, word := range words {
		browser.Until(p.tab, p.t, fmt.Sprintf("document.querySelector(%q).textContent.includes(%q)", selector, word))
	}
}

func (p page) press(selector string) {
	p.t.Helper()
	// A button works only once the page has loaded. It is pressed by its place, since chromedp's ids of
	// nodes may still be those of the page before.
	browser.Until(p.tab, p.t, fmt.Sprintf(`window.target = document.querySelector(%q), target.scrollIntoView({block: "center", behavior: "instant"}),
		window.box = target.getClientRects()[0], document.readyState == "complete" && box.width > 0`, selector))
	place, err := chromedp.Run(p.tab, chromedp.Evaluate[[2]float64](`[box.x + box.width / 2, box.y + box.height / 2]`))
	testkit.Must(p.t, err)
	p.do(chromedp.MouseClickXY(place[0], place[1]))
}

// copied presses the first Copy button under a selector, and pastes what that copied.
func (p page) copied(selector string) string {
	p.t.Helper()
	p.press(selector + " .copy")
	browser.Until(p.tab, p.t, `document.body.appendChild(document.createElement("textarea")).focus(), true`)
	_, err := chromedp.Call(p.tab, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
	testkit.Must(p.t, err)
	browser.Until(p.tab, p.t, `document.activeElement.value != ""`)
	text, err := chromedp.Run(p.tab, chromedp.Evaluate[string]("document.activeElement.value"))
	testkit.Must(p.t, err)
	return text
}

// pasteInShell runs a command as it was copied, in a folder, with no config at hand.
func pasteInShell(t *testing.T, w *world.World, dir, command string) world.Output {
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir, cmd.Env = dir, append(w.Command().Env, "PATH="+filepath.Dir(world.Landbot(t))+":"+os.Getenv("PATH"))
	return w.Finished(cmd)
}

func TestThePageAgreesWithGit(t *testing.T) {
	w := onGitHub(t, policy(world.YAML{"gate": "{checks: [ci/test], slots: 4}"}))
	key, p := overrideKey(t, w), page{t, browser.New(t), "http://" + w.AdminListen + "/"}
	bad, good, undone := w.Open(w.Epic("wc-1", files{"src/bad": "x"})), w.Open(w.Epic("wc-2", nil)), w.Open(w.Epic("wc-3", nil))
	// agrees waits until the open page says that an epic is on main exactly if git has its work there.
	agrees := func(states ...string) {
		t.Helper()
		for i, epic := range []*world.Epic{bad, good, undone} {
			p.shows(`tr[data-key$=" `+epic.ID+`"] .pill`, states[i])
			if has := w.Has([]string{"src/bad", "src/wc-2", "src/wc-3"}[i]); has != (states[i] == "landed") {
				t.Errorf("%s reads %s, and main has its work: %t", epic.ID, states[i], has)
			}
		}
	}
	w.Serve()
	for _, epic := range []*world.Epic{bad, good, undone} {
		w.Ready(epic)
		w.WantWords(w.Hears(epic, "QUEUED"), "on the branch `landbot/main/", "`ci/test` has not appeared", "gives up at")
	}
	var why status.Explanation
	testkit.Must(t, json.Unmarshal([]byte(w.Run(0, "why", "WC-1", "--json").Stdout), &why))
	run := why.Answers[0].Progress.Runs[0]
	if w.Server.ID(run.Branch) != run.Candidate || run.Deadline.Sub(run.Started) != time.Hour {
		t.Errorf("why names the run %+v", run)
	}
	w.Run(0, "pause")
	w.Told(bad.Number, "Landings are paused")
	p.open("repos/" + w.Name + "/epics/wc-1")
	p.shows("section.why", "landings paused", "An admin can act", run.Branch, "ci/test has not appeared")
	if out := pasteInShell(t, w, "/", p.copied(".finding")); out.Code != 0 || !strings.Contains(out.Stdout, "is resumed") {
		t.Errorf("the copied resume gives %+v", out)
	}

	p.open("")
	p.shows(".chain", "testing 1")
	w.RunCI(&world.CI{Judge: world.FailsWith("src/bad")})
	merge := w.WantLanded(undone)
	agrees("returned", "landed", "landed")
	p.shows(".culprit", "blamed", "wc-1")

	w.Say(world.Dave, undone, "EPIC wc-3 REVERT it is slow")
	agrees("returned", "landed", "reverted")
	p.shows("#days", "2 in 14 days, 1 reverted")
	reverted := w.Main()
	p.open("repos/" + w.Name + "/epics/wc-3/")
	p.shows("#record", "verified", string(merge), undone.URL)
	p.shows("#revert", "verified", string(reverted), "it is slow")

	override := w.Command("override", "--key", key, "--reason", "it is urgent", "--repo", w.Name, string(bad.SHA))
	override.Dir = w.Work.Dir
	if out := w.Finished(override); out.Code != 0 {
		t.Fatal(out)
	}
	p.open("repos/" + w.Name + "/epics/wc-1")
	p.shows("#record", "not its own", "it is urgent", string(w.Main()))
	p.shows("section.why", "wc-1 is on main")
	browser.Until(p.tab, t, `!document.querySelector("section.why .finding")`)
	p.press("#record summary")
	w.Work.Run("fetch", "-q")
	if out := pasteInShell(t, w, w.Work.Dir, p.copied("#record details")); out.Code != 0 || !strings.Contains(out.Stdout, "(4 verified)") {
		t.Errorf("the copied verify gives %+v", out)
	}

	w.Server.Run("update-ref", "refs/heads/main", string(reverted))
	p.shows("#record", "not on the branch")
	p.open("")
	agrees("dropped", "landed", "reverted")
	p.shows("#needs", "was rewritten")
	totals := w.Overview().Totals
	line := fmt.Sprintf("Needs you %d · Landing %d · Stuck %d · Landed today %d", totals.NeedsYou, totals.Landing, totals.Stuck, totals.LandedToday)
	browser.Until(p.tab, t, fmt.Sprintf(`[...document.querySelectorAll(".tile")].map(e => e.children[0].textContent + " " + e.children[1].textContent).join(" · ") == %q`, line))
	w.WantWords(w.Run(0, "status").Stdout, line, "Stuck 2")

	w.Stop()
	w.Forget()
	w.Serve()
	p.open("")
	p.shows("#days", "2 in 14 days, 1 reverted")
	p.shows(`tr[data-key$=" wc-2"] .pill`, "landed")
	p.shows(`tr[data-key$=" wc-3"] .pill`, "reverted")
	browser.Until(p.tab, t, `document.querySelector('tr[data-key$=" wc-1"] .pill')?.textContent != "landed"`)
}

// behindNginx runs the docs' recipe in front of an admin port, and returns nginx's address.
func behindNginx(t *testing.T, adminListen string) string {
	program, err := exec.LookPath("/usr/sbin/nginx")
	if err != nil {
		program = testkit.Program(t, "nginx", "install nginx, for instance with apt-get install nginx-light")
	}
	docs, err := os.ReadFile(filepath.Join(testkit.Root(), "docs/operator/dashboard.md"))
	testkit.Must(t, err)
	recipe := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(docs)[1]
	dir, address := t.TempDir(), world.FreeAddress(t)
	settings := fmt.Sprintf(`daemon off; master_process off; pid pid; error_log stderr; events {}
http { access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
server { listen %s; %s location /plain/ { proxy_pass http://%s/; } location /elsewhere { default_type text/html; return 200 "<body>"; } } }`,
		address, strings.ReplaceAll(string(recipe), "127.0.0.1:8081", adminListen), adminListen)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(settings), 0o600))
	nginx := exec.CommandContext(t.Context(), program, "-e", "stderr", "-p", dir, "-c", "nginx.conf")
	nginx.Stderr = t.Output()
	testkit.Must(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() })
	return address
}

// secondReplica serves the world's database on ports of its own, and returns its admin port.
func secondReplica(t *testing.T, w *world.World) string {
	cfg := w.Config()
	cfg.Listen, cfg.AdminListen = world.FreeAddress(t), world.FreeAddress(t)
	replica, err := service.Start(t.Context(), cfg, service.Options{Log: io.Discard, Now: w.Clock.Now})
	testkit.Must(t, err)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		replica.Run(t.Context())
	}()
	t.Cleanup(func() { <-stopped })
	return cfg.AdminListen
}

func TestOrdersFromAnotherReplicasPageBehindNginx(t *testing.T) {
	const token = "a-token-for-the-admin-port"
	t.Parallel()
	w := world.New(t, world.Options{Host: github, Settings: world.YAML{"database": postgres.URL(t), "admin_auth": "always", "admin_token": token}})
	w.Serve()
	landed, _ := landByServer(w, w.Epic("wc-1", nil))
	fenced := w.Open(w.Epic("wc-2", files{"check.sh": "exit 1\n"}))
	w.Ready(fenced)
	w.Hears(fenced, "WAITING", "fence")
	proxy := behindNginx(t, secondReplica(t, w))
	w.Until("nginx", func() bool { return listens(proxy) })
	for _, path := range []string{"/landbot/", "/plain/", "/plain/api/v1/status"} {
		reply, err := http.Get("http://" + proxy + path)
		testkit.Must(t, err)
		testkit.Must(t, reply.Body.Close())
		if reply.StatusCode != http.StatusUnauthorized {
			t.Errorf("%s answers %d without the token", path, reply.StatusCode)
		}
	}

	p := page{t, browser.New(t), "http://me:" + token + "@" + proxy + "/landbot/"}
	p.open("")
	p.root = "http://" + proxy + "/landbot/" // the browser now sends the password by itself
	p.open("")
	p.shows(".tile.landed strong", "1")
	give := func(button, token, reason string) {
		t.Helper()
		p.press(button)
		browser.Until(p.tab, t, fmt.Sprintf(`window.form = document.querySelector("dialog[open] form"), form.reason.value = %q, form.token.value ||= %q, true`, reason, token))
		p.press("#order-go")
	}
	give(`[data-order="pause"]`, "wrong", "")
	p.shows("#order-error", "not the admin token")
	p.press("#order-back")
	give(`[data-order="pause"]`, token, "a `freeze`")
	p.shows("#needs", "a `freeze`")

	// Another site's page, in a browser that knows the password, cannot resume.
	_, port, _ := strings.Cut(proxy, ":")
	p.do(chromedp.Navigate("http://localhost:" + port + "/elsewhere"))
	browser.Until(p.tab, t, fmt.Sprintf(`document.body.innerHTML = '<form method="post" action="%sapi/v1/resume"></form>', document.forms[0].submit(), true`, p.root))
	p.shows("h1", "Forbidden")
	w.WantNeed(status.NeedPaused)

	p.open("")
	give(`#needs [data-order="resume"]`, token, "")
	p.shows(".repo", "healthy")
	p.press("[type=search]")
	p.do(chromedp.KeyEvent(fmt.Sprintf("#%d\n", fenced.Number)))
	p.shows("#epics h2", "match")
	p.press("#epics td.name a")
	p.shows("section.why", "waiting on: fence")
	give(`[data-order="cancel"]`, token, "not now")
	w.WantWords(w.Hears(fenced, "WITHDRAWN"), "not now")
	p.shows("section.why", "was cancelled")
	w.WantOut(fenced)

	p.press(".brand")
	w.Clock.Skip(w.Clock.Now().Truncate(24 * time.Hour).Add(24 * time.Hour).Sub(w.Clock.Now()))
	p.shows(".tile.landed strong", "0")
	p.shows("#days", "1 in 14 days")
	p.shows(`tr[data-key$=" `+landed.ID+`"] .pill`, "landed")
}
