package giteatest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"

	"landbot/internal/config"
	"landbot/test/forgetest"
	"landbot/test/testkit"
)

const webhookSecret = "giteatest-webhook-secret"

// botTeam gives Bot its access one repository at a time, so that one can be taken away.
const botTeam = "bots"

var _ forgetest.Host = (*Server)(nil)

// JSON is the body of an API request.
type JSON map[string]any

// APIError is a reply other than 2xx.
type APIError struct {
	Status  int
	Message string
}

func (e *APIError) Error() string { return fmt.Sprintf("%d %s", e.Status, e.Message) }

// Try calls Gitea's API as a user. path follows /api/v1; body and reply may be nil.
func (s *Server) Try(user, method, path string, body JSON, reply any) error {
	payload, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, s.URL+"/api/v1"+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth(user, s.password)
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode/100 != 2:
		return fmt.Errorf("%s %s as %s: %w", method, path, user, &APIError{response.StatusCode, string(data)})
	case reply == nil:
		return nil
	}
	return json.Unmarshal(data, reply)
}

// Call is Try for a request that must succeed.
func (s *Server) Call(tb testing.TB, user, method, path string, body JSON, reply any) {
	tb.Helper()
	testkit.Must(tb, s.Try(user, method, path, body, reply))
}

// Token is a user's token. Bot's has only the scopes that landbot asks for; the others have all.
func (s *Server) Token(user string) string { return s.tokens[user] }

// NewToken makes a further token.
func (s *Server) NewToken(user string, scopes ...string) (string, error) {
	var token struct{ SHA1 string }
	err := s.Try(user, "POST", "/users/"+user+"/tokens", JSON{"name": rand.Text(), "scopes": scopes}, &token)
	return token.SHA1, err
}

// Unique gives a name a suffix that no other has on this server.
func (s *Server) Unique(name string) string { return fmt.Sprintf("%s-%d", name, s.serial.Add(1)) }

func (s *Server) populate() error {
	writers := []string{forgetest.Alice, forgetest.Bob, forgetest.Carol, forgetest.Dave}
	for _, login := range slices.Concat([]string{Admin, Bot, forgetest.Stranger}, writers) {
		if login != Admin {
			if err := s.NewUser(login); err != nil {
				return err
			}
		}
		scopes := []string{"all"}
		if login == Bot {
			scopes = []string{"write:repository", "write:issue", "read:user", "read:organization"}
		}
		var err error
		if s.tokens[login], err = s.NewToken(login, scopes...); err != nil {
			return err
		}
	}
	err := s.Try(Admin, "POST", "/orgs", JSON{"username": forgetest.Org}, nil)
	if err != nil {
		return err
	}
	err = s.NewTeam(forgetest.Org, JSON{"name": botTeam, "permission": "write"}, Bot)
	if err != nil {
		return err
	}
	return s.NewTeam(forgetest.Org, JSON{"name": "writers", "permission": "write", "includes_all_repositories": true}, writers...)
}

// NewTeam makes a team with exactly these members. Its permission covers code, issues and pull requests.
func (s *Server) NewTeam(org string, settings JSON, members ...string) error {
	settings["units"] = []string{"repo.code", "repo.issues", "repo.pulls"}
	var team struct{ ID int64 }
	if err := s.Try(Admin, "POST", "/orgs/"+org+"/teams", settings, &team); err != nil {
		return err
	}
	for _, member := range members {
		if err := s.Try(Admin, "PUT", fmt.Sprintf("/teams/%d/members/%s", team.ID, member), nil, nil); err != nil {
			return err
		}
	}
	return nil
}

// Config implements forgetest.Host.
func (s *Server) Config() config.Forge {
	return config.Forge{Name: "gitea", Kind: config.Gitea, URL: s.URL, Token: config.Secret(s.tokens[Bot]), WebhookSecret: webhookSecret}
}

// Team implements forgetest.Host. Bot joins the team, since Gitea shows its members to nobody else.
func (s *Server) Team(tb testing.TB, name string, members ...string) string {
	tb.Helper()
	name = s.Unique(name)
	testkit.Must(tb, s.NewTeam(forgetest.Org, JSON{"name": name, "permission": "read"}, append([]string{Bot}, members...)...))
	return forgetest.Org + "/" + name
}

// NewRepo implements forgetest.Host.
func (s *Server) NewRepo(tb testing.TB, options forgetest.RepoOptions) forgetest.HostedRepo {
	tb.Helper()
	repo := s.NewPlainRepo(tb, forgetest.Org, options)
	repo.allowManualMerge(tb)
	return repo
}

// NewPlainRepo makes a repository in any organisation, with Gitea's own settings.
func (s *Server) NewPlainRepo(tb testing.TB, org string, options forgetest.RepoOptions) *Repo {
	tb.Helper()
	format := "sha1"
	if options.SHA256 {
		format = "sha256"
	}
	name := s.Unique("repo")
	repo := &Repo{server: s, owner: org, forkName: name, format: format}
	repo.name.Store(&name)
	repo.create(tb)
	return repo
}
