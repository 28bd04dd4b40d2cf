package giteatest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"landbot/internal/config"
	"landbot/test/testkit"
)

// AsForgejo is Config for a proxy that rewrites this Gitea's API as Forgejo's source has it. An old
// release has no webhook for runs, and posts a skipped job as a success.
func (s *Server) AsForgejo(tb testing.TB, old bool) config.Forge {
	tb.Helper()
	target, err := url.Parse(s.URL)
	testkit.Must(tb, err)
	// Forgejo drops events that it does not know. Gitea's workflow_run keeps the place of Forgejo's own.
	asked := []string{`"status",`, "", `"action_run_success"`, `"workflow_run"`}
	if old {
		asked = asked[:2]
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(call *httputil.ProxyRequest) {
			call.SetURL(target)
			call.Out.Header.Del("Accept-Encoding")
			if call.In.Method == http.MethodPost && strings.HasSuffix(call.In.URL.Path, "/hooks") {
				body, _ := io.ReadAll(call.In.Body) // Gitea refuses one that is cut short
				rewritten := strings.NewReplacer(asked...).Replace(string(body))
				call.Out.Body, call.Out.ContentLength = io.NopCloser(strings.NewReader(rewritten)), int64(len(rewritten))
			}
		},
		ModifyResponse: func(reply *http.Response) error {
			body, err := io.ReadAll(reply.Body)
			_ = reply.Body.Close()
			if err == nil && reply.StatusCode == http.StatusOK {
				body = forgejoReply(reply.Request.URL.Path, body, old)
			}
			reply.Header.Del("Content-Length")
			reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			return err
		},
	})
	tb.Cleanup(proxy.Close)
	settings := s.Config()
	settings.Kind, settings.URL = config.Forgejo, proxy.URL
	return settings
}

var (
	giteaOnlyFields = regexp.MustCompile(`"(allow_manual_merge|priority)":\w+,`)
	forgejoEvents   = strings.NewReplacer(`"workflow_run"`, `"action_run_failure","action_run_success"`,
		`"pull_request_review"`, `"pull_request_review_approved","pull_request_review_rejected"`)
)

func forgejoReply(path string, body []byte, old bool) []byte {
	switch {
	case !strings.HasPrefix(path, "/api/v1/"):
		return body
	case path == "/api/v1/version":
		return []byte(`{"version":"16.0.0+gitea-1.22.0"}`)
	case strings.HasSuffix(path, "/hooks"):
		return []byte(forgejoEvents.Replace(string(body)))
	case old && strings.Contains(path, "/statuses/"):
		return bytes.ReplaceAll(body, []byte(`"status":"skipped"`), []byte(`"status":"success"`))
	}
	return giteaOnlyFields.ReplaceAll(body, nil)
}
