package gitea_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/test/testkit"
)

func offline(t *testing.T, url string, secret config.Secret) *gitea.Forge {
	t.Helper()
	return must(gitea.New(config.Forge{Name: "gitea", URL: url, Token: "the-token", WebhookSecret: secret}, nil))(t)
}

func signed(event, payload, secret string) (http.Header, []byte) {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(payload))
	return http.Header{"X-Gitea-Event": {event}, "X-Gitea-Signature": {hex.EncodeToString(mac.Sum(nil))}}, []byte(payload)
}

func TestRecordedDeliveries(t *testing.T) {
	client := offline(t, "https://git.example.invalid", "s3cret")
	files := must(filepath.Glob(filepath.Join(testkit.OutsideData(t, "gitea"), "*.json")))(t)
	var got []string
	for _, file := range files {
		header := http.Header{}
		for line := range strings.Lines(string(must(os.ReadFile(strings.TrimSuffix(file, "json") + "headers"))(t))) {
			name, value, _ := strings.Cut(line, ":")
			header.Set(name, strings.TrimSpace(value))
		}
		event := must(client.ParseWebhook(header, must(os.ReadFile(file))(t)))(t)
		equal(t, "delivery", event.Delivery, header.Get("X-Gitea-Delivery"))
		summary := fmt.Sprintln(event.Kind, event.Sender, event.Number, event.Ref, event.Commit.Short())
		if text := event.Text; text != nil {
			summary += fmt.Sprintf("%s of %s by %s, empty %t", text.Kind, text.Author, text.Editor, text.Body == "")
		}
		got = append(got, strings.Join(strings.Fields(summary), " "))
	}
	equal(t, "events", got, []string{
		"0", // a new branch: its push follows
		"push alice 0 refs/heads/x 7d77f5e",
		"pull alice 1 body of alice by alice, empty false",
		"pull alice 1 body of alice by alice, empty false",
		"pull maint 1 body of alice by maint, empty false",
		"pull alice 1",
		"push alice 0 refs/heads/x 8601359",
		"pull alice 1",
		"comment alice 1 comment of alice by alice, empty false",
		"comment alice 1 comment of alice by alice, empty false",
		"comment maint 1 comment of alice by maint, empty false",
		"comment maint 1 comment of alice by maint, empty true",
		"review maint 1", "review maint 1", "review maint 1",
		"check alice 0 8601359",
		"pull bot 1", "pull alice 1", "pull alice 1",
		"push bot 0 refs/heads/main 749b345",
		"pull bot 3",
	})
}

func TestSignatureComesFirst(t *testing.T) {
	for _, event := range []string{"push", "status", "pull_request_approved", "wiki", ""} {
		for configured, used := range map[config.Secret]string{"right": "wrong", "": ""} {
			_, err := offline(t, "https://git.example.invalid", configured).ParseWebhook(signed(event, "{", used))
			if !errors.Is(err, forge.ErrSignature) {
				t.Errorf("%q with the secret %q: %v", event, used, err)
			}
		}
	}
}

func TestOddPayloads(t *testing.T) {
	client := offline(t, "https://git.example.invalid", "s")
	for _, event := range strings.Fields("push delete status issues issue_comment pull_request pull_request_comment repository") {
		for _, payload := range []string{"", "{", "{}", "null", "[]", `{"action":"opened","pull_request":{},"issue":{}}`} {
			if _, err := client.ParseWebhook(signed(event, payload, "s")); err == nil || errors.Is(err, forge.ErrSignature) {
				t.Errorf("%s with %q: %v", event, payload, err)
			}
		}
	}
	equal(t, "an event of no use", must(client.ParseWebhook(signed("wiki", "{}", "s")))(t).Kind, forge.EventIgnored)

	resaved := must(client.ParseWebhook(signed("issues", `{"action":"edited","changes":{"body":{"from":"forged"}},
		"issue":{"number":1,"body":"forged"},"repository":{"full_name":"acme/x"},"sender":{"login":"carol"}}`, "s")))(t)
	equal(t, "the text of a body saved unchanged", resaved.Text, nil)
}

func TestForgejosOwnDeliveries(t *testing.T) {
	client := must(gitea.New(config.Forge{Kind: config.Forgejo, URL: "https://git.example.invalid", Token: "t", WebhookSecret: "s"}, nil))(t)
	sha, repo := strings.Repeat("a", 40), `"repository":{"id":3,"full_name":"acme/x"}`
	for _, name := range []string{"action_run_success", "action_run_failure", "workflow_run_cancelled"} {
		event := must(client.ParseWebhook(signed(name, `{"run":{"commit_sha":"`+sha+`",`+repo+`}}`, "s")))(t)
		equal(t, name, fmt.Sprintln(event.Kind, event.Repo, event.Commit, event.Unfinished), "check acme/x "+sha+" false\n")
	}
	deleted := must(client.ParseWebhook(signed("delete", `{"ref":"refs/heads/x","ref_type":"branch",`+repo+`}`, "s")))(t)
	equal(t, "a deleted branch", deleted.Ref, "refs/heads/x")
	equal(t, "the id of Actions", must(client.Account(t.Context(), "forgejo-actions"))(t).ID, -2)
}
