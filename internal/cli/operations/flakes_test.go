package operations

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landbot/internal/cli/configfile"
	"landbot/internal/server/admin"
	"landbot/internal/store/flakes"
	"landbot/internal/store/local"
	"landbot/test/testkit"
)

const flakyRepos = `
data_dir: data
forges: {hub: {kind: gitea, url: "https://git.example.com", token: t, webhook_secret: a-secret-that-is-long-enough}}
repos:
  - {name: acme/toy, forge: hub, workers: [alice], gate: {command: make, reports: [r.xml], quarantine: [toy.TestKnown]}}
  - {name: acme/plain}
`

func TestFlakesAddsTheServersToThoseOfLand(t *testing.T) {
	now, dir := time.Now(), t.TempDir()
	seen := func(test string, cost time.Duration) flakes.Flake {
		return flakes.Seen("main", test, cost, now.Add(-3*time.Hour))
	}
	port := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if repo := r.URL.Query().Get("repo"); repo != "" && repo != "acme/toy" {
			w.WriteHeader(http.StatusNotFound)
			_ = json.NewEncoder(w).Encode(admin.Error{Message: "not served"})
			return
		}
		_ = json.NewEncoder(w).Encode(admin.Flakes{Flakes: []admin.Flake{{Repo: "acme/toy", Flake: seen("toy.Test\x1b[2J", time.Minute)}}})
	}))
	defer port.Close()
	server := Server{File: &configfile.File{Flag: filepath.Join(dir, "landbot.yaml")}}
	testkit.Must(t, os.WriteFile(server.File.Flag, []byte("admin_listen: "+port.Listener.Addr().String()+flakyRepos), 0o600))
	testkit.Must(t, local.In(filepath.Join(dir, "data")).AddFlakes("acme/toy", []flakes.Flake{seen("toy.Test\x1b[2J", time.Second), seen("toy.TestKnown", time.Hour)}, now))
	t.Setenv("LANDBOT_ADMIN_URL", "")
	want := func(repo string, asJSON bool, words ...string) {
		t.Helper()
		var out strings.Builder
		if err := server.Call(func(client admin.Client) error { return server.Flakes(t.Context(), &out, &out, client, repo, asJSON) }); err != nil {
			out.WriteString("error: " + err.Error())
		}
		for _, word := range words {
			if !strings.Contains(out.String(), word) {
				t.Errorf("flakes %s lacks %q:\n%s", repo, word, &out)
			}
		}
	}
	for _, repo := range []string{"", "Toy", "acme/toy"} {
		want(repo, false, `COST    TIMES  LAST SEEN  QUARANTINED  REPO      BRANCH  TEST
1h0m0s  1      3h ago     yes          acme/toy  main    toy.TestKnown
1m1s    2      3h ago     no           acme/toy  main    "toy.Test\x1b[2J"
`, `quarantine: ["toy.Test\x1b[2J"]`)
	}
	want("plain", false, "No flakes", "gate.reports")
	want("plain", true, `{"flakes":[],"reports":false}`)
	want("typo", false, "error: not served")

	port.Close()
	want("", false, "no server answers", "toy.TestKnown", "1s      1")
	want("toy", true, `"test":"toy.TestKnown","times":1,"cost_seconds":3600`, `"partial":true`)
	want("typo", false, "names no repository")
}
