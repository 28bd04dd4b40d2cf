package setup

import (
	"testing"

	"landbot/internal/config"
)

func TestWebhookAddress(t *testing.T) {
	for _, c := range []struct{ listen, public, flag, want string }{
		{listen: ":8080", want: "http://127.0.0.1:8080/webhooks/g"},
		{listen: "0.0.0.0:8080", public: "https://a.example/bot/", want: "https://a.example/bot/webhooks/g"},
		{public: "https://a.example", flag: "https://b.example/webhooks/g", want: "https://b.example/webhooks/g"},
		{flag: "b.example:8080"},
		{flag: "https://user:password@b.example"},
	} {
		got, err := WebhookAddress(&config.Config{Listen: c.listen, PublicURL: c.public}, c.flag, "g")
		if got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
