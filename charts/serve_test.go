package charts_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"landbot/internal/config"
	"landbot/internal/server/service"
	"landbot/test/testkit"
)

func TestLandbotAnswersTheProbesAndPrometheus(t *testing.T) {
	absentForge := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(absentForge.Close)
	r := render(t, sqlite+"--set serviceMonitor.enabled=true,config.admin_token.secret=landbot,config.admin_token.key=admin-token"+
		",config.forges.gitea.url="+absentForge.URL)
	held := secrets(t)
	cfg, err := config.Load(r.mount(t, held))
	testkit.Must(t, err)
	for name, listen := range map[string]string{"webhooks": cfg.Listen, "admin": cfg.AdminListen} {
		if port := at[string](t, r, container+"ports "+name+" containerPort"); listen != "0.0.0.0:"+port {
			t.Errorf("the %s port is %s, and landbot listens on %s", name, port, listen)
		}
	}
	cfg.Listen, cfg.AdminListen = "127.0.0.1:0", "127.0.0.1:0"
	server, err := service.Start(t.Context(), cfg, service.Options{Log: io.Discard})
	testkit.Must(t, err)
	var running sync.WaitGroup
	running.Go(func() { server.Run(t.Context()) })
	t.Cleanup(running.Wait)

	ports := map[string]string{"webhooks": server.PublicURL(), "admin": server.AdminURL()}
	wantOK := func(target map[string]string, host, token string) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, ports[target["port"]]+target["path"], nil)
		testkit.Must(t, err)
		request.Host = host
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Via", "1.1 cluster") // so that loopback earns no trust
		response, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		testkit.Must(t, response.Body.Close())
		if response.StatusCode != http.StatusOK {
			t.Errorf("%s as %s: %s", target["path"], host, response.Status)
		}
	}
	for probe := range strings.FieldsSeq("startupProbe livenessProbe readinessProbe") {
		wantOK(at[map[string]string](t, r, container+probe+" httpGet"), "127.0.0.7:8080", "")
	}
	endpoint := at[[]struct{ Port, Path string }](t, r, "ServiceMonitor/landbot spec endpoints")[0]
	for _, host := range []string{"127.0.0.7:8081", "landbot-admin.bots.svc:8081"} {
		wantOK(map[string]string{"port": endpoint.Port, "path": endpoint.Path}, host, held["landbot/admin-token"])
	}
}
