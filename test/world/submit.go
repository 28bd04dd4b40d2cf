package world

import (
	"net/url"
	"os/exec"
	"strings"

	"landbot/test/testkit"
)

// InCheckout prepares the real program to run in a checkout, with the token of Alice if there is a forge.
func (w *World) InCheckout(checkout *testkit.Git, args ...string) *exec.Cmd {
	w.tb.Helper()
	cmd := w.Command(args...)
	cmd.Dir, cmd.Env = checkout.Dir, append(checkout.Command().Env, "HOME="+w.Dir, "XDG_CACHE_HOME=", "LANDBOT_CONFIG=", "LANDBOT_TOKEN="+w.Token(Alice))
	return cmd
}

// Token is a user's token for the forge, or empty for a plain remote.
func (w *World) Token(user string) string {
	w.tb.Helper()
	if w.Host == nil {
		return ""
	}
	location, err := url.Parse(w.CloneURL(user))
	testkit.Must(w.tb, err)
	token, _ := location.User.Password()
	return token
}

// Submit runs `landbot submit` in Alice's clone. It must exit with this code.
func (w *World) Submit(code int, args ...string) Output {
	w.tb.Helper()
	out := w.Finished(w.InCheckout(w.Work, append([]string{"submit", "--interval=50ms", "--timeout=90s"}, args...)...))
	if out.Code != code {
		w.tb.Fatalf("landbot submit %s exited %d, want %d:\n%s%s", strings.Join(args, " "), out.Code, code, out.Stdout, out.Stderr)
	}
	return out
}
