package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/testkit"
)

func TestSetupPreparesEveryGiteaRepository(t *testing.T) {
	testkit.Program(t, "gitea", "install Gitea 1.25 from conda-forge")
	t.Setenv("LANDBOT_SETUP_TOKEN", "")
	dir := t.TempDir()
	server, err := giteatest.Start(filepath.Join(dir, "gitea"))
	testkit.Must(t, err)
	defer server.Stop()
	one, two := server.NewPlainRepo(t, "acme", forgetest.RepoOptions{}), server.NewPlainRepo(t, "acme", forgetest.RepoOptions{})
	file, token := filepath.Join(dir, "landbot.yaml"), filepath.Join(dir, "token")
	testkit.Must(t, os.WriteFile(token, []byte("\ufeff"+server.Token(giteatest.Admin)+"\r\n"), 0o600))
	testkit.Must(t, os.WriteFile(file, fmt.Appendf(nil, `listen: 127.0.0.1:9
forges: {gitea: {kind: gitea, url: %q, token: %q, webhook_secret: a-secret-that-is-long-enough}}
repos:
  - {name: acme/missing, forge: gitea, workers: [alice]}
  - {name: %s, forge: gitea, workers: [alice]}
  - {name: "acme/*", forge: gitea, workers: [alice]}
`, server.URL, server.Token(giteatest.Bot), one.Name()), 0o600))
	setup := func(want string, args ...string) string {
		t.Helper()
		var out strings.Builder
		err := runIn(t, dir, &out, append([]string{"setup"}, args...)...)
		if out.String() != want || !strings.Contains(fmt.Sprint(err), "acme/missing: not found") {
			t.Fatalf("printed:\n%s\nwant:\n%s\nerror: %v", &out, want, err)
		}
		return err.Error()
	}
	both := func(outcome string) string {
		const empty = "note: main does not exist: correct branches in the config, or join its push allow-list to create it"
		return fmt.Sprintf("%s: %s\n%[1]s: %[3]s\n%[4]s: %[2]s\n%[4]s: %[3]s\n", one.Name(), outcome, empty, two.Name())
	}

	if refusal := setup(""); !strings.Contains(refusal, "LANDBOT_SETUP_TOKEN") {
		t.Errorf("without an admin's token: %s", refusal)
	}
	setup(both("added a webhook to http://127.0.0.1:9/webhooks/gitea; allowed manual merges; protected main, so that only bot may push and merge"),
		"--token-file", token)
	t.Setenv("LANDBOT_SETUP_TOKEN", server.Token(giteatest.Admin))
	setup(both("already set up"))
}
