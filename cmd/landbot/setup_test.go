package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/config"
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
	file, token := &configFile{flag: filepath.Join(dir, "landbot.yaml")}, filepath.Join(dir, "token")
	testkit.Must(t, os.WriteFile(token, []byte("\ufeff"+server.Token(giteatest.Admin)+"\r\n"), 0o600))
	testkit.Must(t, os.WriteFile(file.flag, fmt.Appendf(nil, `listen: 127.0.0.1:9
forges: {gitea: {kind: gitea, url: %q, token: %q, webhook_secret: a-secret-that-is-long-enough}}
repos:
  - {name: acme/missing, forge: gitea, workers: [alice]}
  - {name: %s, forge: gitea, workers: [alice]}
  - {name: "acme/*", forge: gitea, workers: [alice]}
`, server.URL, server.Token(giteatest.Bot), one.Name()), 0o600))
	setup := func(want string, args ...string) string {
		t.Helper()
		var out strings.Builder
		cmd := newSetupCommand(file)
		cmd.SilenceUsage, cmd.SilenceErrors = true, true
		cmd.SetOut(&out)
		cmd.SetArgs(append([]string{}, args...))
		err := cmd.ExecuteContext(t.Context())
		if out.String() != want || !strings.Contains(fmt.Sprint(err), "acme/missing: not found") {
			t.Fatalf("printed:\n%s\nwant:\n%s\nerror: %v", &out, want, err)
		}
		return err.Error()
	}
	both := func(outcome string) string {
		return fmt.Sprintf("%s: %s\n%s: %[2]s\n", one.Name(), outcome, two.Name())
	}

	if refusal := setup(""); !strings.Contains(refusal, "LANDBOT_SETUP_TOKEN") {
		t.Errorf("without an admin's token: %s", refusal)
	}
	setup(both("added a webhook to http://127.0.0.1:9/webhooks/gitea; allowed manual merges"), "--token-file", token)
	t.Setenv("LANDBOT_SETUP_TOKEN", server.Token(giteatest.Admin))
	setup(both("already set up"))
}

func TestWebhookAddress(t *testing.T) {
	for _, c := range []struct{ listen, public, flag, want string }{
		{listen: ":8080", want: "http://127.0.0.1:8080/webhooks/g"},
		{listen: "0.0.0.0:8080", public: "https://a.example/bot/", want: "https://a.example/bot/webhooks/g"},
		{public: "https://a.example", flag: "https://b.example/webhooks/g", want: "https://b.example/webhooks/g"},
		{flag: "b.example:8080"},
		{flag: "https://user:password@b.example"},
	} {
		got, err := webhookAddress(&config.Config{Listen: c.listen, PublicURL: c.public}, c.flag, "g")
		if got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
