package stories

import (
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

	"landbot/internal/report"
	"landbot/internal/server/admin"
	"landbot/test/testkit"
	"landbot/test/world"
)

// failsOnce is a test that fails in the first run that has it.
const failsOnce = `package toy

import (
	"os"
	"testing"
)

func TestSteady(t *testing.T) {}

func TestFlaky(t *testing.T) {
	epics, _ := os.ReadDir("epics")
	if len(epics) > 0 && os.Mkdir(os.Getenv("FLAKED")+epics[len(epics)-1].Name(), 0o700) == nil {
		t.Fatal("not this time")
	}
}
`

func TestAFlakyTestIsListedWhetherTheServerOrLandSawIt(t *testing.T) {
	w := onGitHub(t, world.Options{})
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	testkit.Must(t, err)
	w.Configure(world.YAML{"gate": fmt.Sprintf(
		`{command: "cd src && go test -json -vet=off -count=1 > ../report.json", reports: [report.json], retries: 1, sandbox: none, env: {GOCACHE: %q, FLAKED: %q}}`,
		strings.TrimSpace(string(cache)), t.TempDir()+"/")})
	w.PushMain(files{"src/go.mod": "module toy\n", "src/toy_test.go": failsOnce})
	w.Serve()
	served := w.Open(w.Epic("wc-1", files{"src/epics/1": "x"}))
	w.Ready(served)
	w.WantLanded(served)
	landed := w.Run(0, "land", "--remote", w.Remote, w.Epic("wc-2", files{"src/epics/2": "x"}).Line())
	w.WantWords(landed.Stderr, "flake: toy.TestFlaky failed and then passed")

	var found admin.Flakes
	testkit.Must(t, json.Unmarshal([]byte(w.Run(0, "flakes", "--json").Stdout), &found))
	if all := found.Flakes; len(all) != 1 || all[0].Test != "toy.TestFlaky" || all[0].Branch != "main" || all[0].Times != 2 || all[0].Seconds <= 0 {
		t.Errorf("the flakes are %+v", all)
	}
}

func TestARefusalLeadsToTheWholeLog(t *testing.T) {
	const token = "an-admin-token-that-is-long"
	w := onGitHub(t, policy(world.YAML{"gate": `{command: "test ! -e src/noisy || { cat src/noisy; seq 30000; false; }", sandbox: none}`}))
	w.Set(world.YAML{"public_url": "http://" + w.Listen, "admin_token": token})
	w.Serve()
	epic := w.Open(w.Epic("wc-1", files{"src/noisy": "\x1b[31mthe cause\x1b[0m " + token + "\n"}))
	wantWhole := func(log []byte, err error) {
		t.Helper()
		if text := string(log); err != nil || !strings.HasPrefix(text, "the cause [redacted]\n1\n") || strings.Count(text, "\n") != 30001 {
			t.Errorf("the log has %d bytes, and starts with %.60q (%v)", len(log), log, err)
		}
	}
	w.Ready(epic)
	link := regexp.MustCompile(`http://` + w.Listen + `/logs/\w+`).FindString(w.WantRefused(epic, "gate"))
	w.Restart()
	response, err := http.Get(link)
	testkit.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	wantWhole(io.ReadAll(response.Body))
	if strings.Contains(w.Log(), filepath.Base(link)) {
		t.Error("landbot's own log holds the id")
	}

	refusal := report.Plain(land(t, w, epic)[0].Answer)
	paths := regexp.MustCompile(`/\S+\.log`).FindAllString(refusal, -1)
	if len(paths) != 1 {
		t.Fatalf("land names %d logs:\n%s", len(paths), refusal)
	}
	wantWhole(os.ReadFile(paths[0]))
}
