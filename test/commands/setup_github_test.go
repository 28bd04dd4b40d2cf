package commands

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"landbot/test/forgetest"
	"landbot/test/githubtest"
	"landbot/test/testkit"
)

// appOwner reads what setup prints, and confirms the App when it is shown the page.
type appOwner struct {
	t *testing.T
	strings.Builder
}

func (o *appOwner) Write(printed []byte) (int, error) {
	if start := regexp.MustCompile(`http://\S+state=\w+`).Find(printed); start != nil {
		page := o.read(http.Get(string(start)))
		page = o.read(http.PostForm(pageAttribute(page, "action"), url.Values{"manifest": {pageAttribute(page, "value")}}))
		o.read(http.Get(pageAttribute(page, "href")))
	}
	return o.Builder.Write(printed)
}

func (o *appOwner) read(reply *http.Response, err error) string {
	testkit.Must(o.t, err)
	page, err := io.ReadAll(reply.Body)
	testkit.Must(o.t, err)
	testkit.Must(o.t, reply.Body.Close())
	return string(page)
}

func pageAttribute(page, name string) string {
	return html.UnescapeString(regexp.MustCompile(name + `="([^"]*)"`).FindStringSubmatch(page)[1])
}

func TestSetupTakesGitHubFromNoConfigToRulesets(t *testing.T) {
	t.Setenv("LANDBOT_SETUP_TOKEN", "")
	server := githubtest.New(t, githubtest.Options{})
	repos := server.NewRepos(t, 2)
	enforced, observed := repos[0], repos[1]
	file := filepath.Join(t.TempDir(), "landbot.yaml")
	setup := func(want string, args ...string) string {
		t.Helper()
		out := &appOwner{t: t}
		err := runIn(t, t.TempDir(), out, append([]string{"setup", "--config", file}, args...)...)
		said := fmt.Sprint(out.String(), "error: ", err)
		if !strings.Contains(said, want) || strings.Contains(said, "PRIVATE KEY") || strings.Contains(said, string(server.Config().WebhookSecret)) {
			t.Fatalf("setup %v should say %q, and no secret:\n%s", args, want, said)
		}
		return said
	}

	register := []string{"--github", "--github-url", server.URL + "/", "--org", forgetest.Org}
	setup("say with --url", register...)
	register = append(register, "--url", "https://landbot.example.invalid")
	snippet := regexp.MustCompile(`forges:\n(  .*\n)+`).FindString(setup("Install the App", register...))
	setup("overwrites nothing", register...)
	testkit.Must(t, os.WriteFile(file, fmt.Appendf(nil, `%srepos:
  - {name: %s, forge: github, workers: [alice], mode: observe}
  - {name: "acme/*", forge: github, workers: [alice]}
  - {name: globex/app, forge: github, workers: [alice]}
`, snippet, observed.Name()), 0o600))
	setup("has a forge named github already", register...)

	setup("Rulesets for " + enforced.Name() + ":")
	setup("globex/app: check the name, and install the App")
	if writes := enforced.Counts().Writes; writes != 0 {
		t.Errorf("%d writes without an admin's token", writes)
	}
	t.Setenv("LANDBOT_SETUP_TOKEN", server.Token(forgetest.Bob))
	setup("Administration (write)")
	t.Setenv("LANDBOT_SETUP_TOKEN", server.Token(githubtest.Admin))
	setup("takes ORG/TEAM", "--break-glass", "acme/nobody")
	team := server.Team(t, "break-glass", forgetest.Dave)
	setup(enforced.Name()+": set the ruleset", "--break-glass", team)
	setup(enforced.Name()+`: already has the ruleset "landbot: only the App`, "--break-glass", team)
	if !strings.Contains(enforced.Rulesets(t), `"Team"`) || observed.Counts().Writes != 0 {
		t.Errorf("rulesets: %s, and where landbot only observes: %s", enforced.Rulesets(t), observed.Rulesets(t))
	}
}
