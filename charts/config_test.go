package charts_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/config"
	"landbot/test/testkit"
)

// secrets is what the Secrets that testdata names hold, by "Secret/key".
func secrets(t *testing.T) map[string]string {
	t.Helper()
	_, signing, err := ed25519.GenerateKey(nil)
	testkit.Must(t, err)
	signingBlock, err := ssh.MarshalPrivateKey(signing, "")
	testkit.Must(t, err)
	app, err := rsa.GenerateKey(rand.Reader, 1024)
	testkit.Must(t, err)
	return map[string]string{
		"landbot/gitea-token": rand.Text(), "landbot/webhook-secret": rand.Text(), "landbot/admin-token": rand.Text(),
		"landbot/chat-url":    "https://chat.example.com/" + rand.Text(),
		"landbot.db/uri":      "postgres://db.example.com/landbot",
		"landbot/signing-key": string(pem.EncodeToMemory(signingBlock)),
		"landbot/app.pem":     string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(app)})),
	}
}

func TestEachSetOfValuesLintsAndGivesAConfigThatLoads(t *testing.T) {
	for name, args := range map[string]string{
		"default": "", "sqlite": sqlite, "replicas": replicas, "bubblewrap": command,
		"no sandbox":              command + "--set bubblewrap=false,config.repos[0].gate.sandbox=none",
		"ids left to the cluster": sqlite + "--set podSecurityContext=null,resources=null",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := helm(t, "lint --strict", args)
			testkit.Must(t, err)
			_, err = config.Load(render(t, args).mount(t, secrets(t)))
			testkit.Must(t, err)
		})
	}
}

// Helm may drop an empty mapping, and write a large number with an exponent.
func TestTestsAndGuardsReachTheirSettings(t *testing.T) {
	cfg, err := config.Load(render(t, command).mount(t, secrets(t)))
	testkit.Must(t, err)
	repo := cfg.Repos[0]
	if repo.Tests == nil || repo.Guards != (config.Guards{Undo: true, Files: true, MaxFileSize: 10 << 20}) {
		t.Errorf("tests are %+v, and guards %+v", repo.Tests, repo.Guards)
	}
}

func TestEachSecretReachesItsSetting(t *testing.T) {
	held := secrets(t)
	cfg, err := config.Load(render(t, replicas).mount(t, held))
	testkit.Must(t, err)
	for name, got := range map[string]config.Secret{
		"landbot.db/uri": cfg.Database, "landbot/admin-token": cfg.AdminToken, "landbot/chat-url": cfg.Notify[0].URL,
		"landbot/gitea-token": cfg.Forges["gitea"].Token, "landbot/webhook-secret": cfg.Forges["github"].WebhookSecret,
		"landbot/app.pem": cfg.Forges["github"].PrivateKey + "\n",
	} {
		if string(got) != held[name] {
			t.Errorf("%s did not reach its setting", name)
		}
	}
	if got := cfg.Forges["github"].AppID; got != 12345678 {
		t.Errorf("app_id is %d", got)
	}
	if got := cfg.Notify[1].Command; got != "echo \"{{ not a template }}\"\ncat" {
		t.Errorf("the command is %q", got)
	}
	if cfg.PublicURL != "https://landbot.example.com" {
		t.Errorf("public_url is %s", cfg.PublicURL)
	}
	for _, host := range []string{"landbot-admin.bots.svc", "landbot.internal.example.com"} {
		if !slices.Contains(cfg.AdminHosts, host) {
			t.Errorf("admin_hosts %v lacks %s", cfg.AdminHosts, host)
		}
	}
}
