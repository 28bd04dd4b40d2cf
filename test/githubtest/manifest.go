package githubtest

import (
	"crypto/rand"
	"encoding/json"
	"html/template"
	"net/http"
	"net/url"
	"strings"
)

type manifest struct {
	Name        string
	URL         string
	Redirect    string               `json:"redirect_url"`
	Hook        struct{ URL string } `json:"hook_attributes"`
	Public      bool
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
	Owner       string            `json:"-"`
	Back        string            `json:"-"`
}

var confirmPage = template.Must(template.New("").Parse(`<!doctype html><title>Create GitHub App</title>
<p id="app">{{.Name}} for {{.Owner}}{{if .Public}}, public{{end}}</p>
<p id="permissions">{{range $name, $level := .Permissions}}{{$name}}:{{$level}} {{end}}</p>
<p id="events">{{range .Events}}{{.}} {{end}}</p>
<a id="create" href="{{.Back}}">Create GitHub App</a>`))

// serveManifest is the page on which an owner confirms a new App.
func (s *Server) serveManifest(w http.ResponseWriter, r *http.Request) {
	var m manifest
	prefix, isNew := strings.CutSuffix(r.URL.Path, "/settings/apps/new")
	if !isNew || json.Unmarshal([]byte(r.PostFormValue("manifest")), &m) != nil || m.URL == "" {
		http.Error(w, "Invalid GitHub App configuration", http.StatusUnprocessableEntity)
		return
	}
	if hook, _ := url.Parse(m.Hook.URL); len(m.Name) > 34 || hook == nil || hook.Hostname() == "localhost" || hook.Hostname() == "127.0.0.1" {
		http.Error(w, "The name is longer than 34 characters, or the hook is not reachable over the public Internet", http.StatusUnprocessableEntity)
		return
	}
	m.Owner = Admin
	if org, found := strings.CutPrefix(prefix, "/organizations/"); found {
		m.Owner = org
	}
	code := rand.Text()
	m.Back = m.Redirect + "?" + url.Values{"code": {code}, "state": {r.URL.Query().Get("state")}}.Encode()
	unlock := s.lock()
	s.manifests[code] = m
	unlock()
	_ = confirmPage.Execute(w, m)
}

// convertManifest hands out the Server's one App, once for each code.
func convertManifest(c *call) reply {
	m, found := c.server.manifests[c.PathValue("code")]
	if !found {
		return notFound()
	}
	delete(c.server.manifests, c.PathValue("code"))
	c.server.webhookURL = m.Hook.URL
	return created(c.server.appJSON(AppSlug).with(fields{
		"pem": string(c.server.Config().PrivateKey), "webhook_secret": webhookSecret, "client_id": "id", "client_secret": "secret",
	}))
}
