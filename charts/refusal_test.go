package charts_test

import (
	"strings"
	"testing"
)

func TestValuesThatCannotWorkFailWithAReason(t *testing.T) {
	const database = "--set config.database.secret=db,config.database.key=uri "
	for _, c := range []struct{ name, args, reason string }{
		{"replicas on SQLite", sqlite + "--set replicas=2", "several replicas need PostgreSQL"},
		{"no shared signing key", sqlite + database, "set config.signing_key"},
		{"no shared admin token", sqlite + database, "set config.admin_token"},
		{"a claim that no pod uses", replicas + "--set persistence.existingClaim=old", "use no volume claim"},
		{"an ingress without a host", sqlite + "--set ingress.enabled=true", "set ingress.host"},
		{"a URL for a host", replicas + "--set ingress.host=https://landbot.example.com", "without a scheme"},
		{"metrics without a token", sqlite + "--set serviceMonitor.enabled=true", "Prometheus needs the admin token"},
		{"metrics behind the network policy", replicas + "--set-json networkPolicy.adminFrom=[]", "set networkPolicy.adminFrom"},
		{"a command gate in a restricted pod", command + "--set bubblewrap=false", "bubblewrap cannot confine"},
		{"regenerate in a restricted pod", sqlite + "--set config.repos[0].regenerate[0].command=make", "bubblewrap cannot confine"},
		{"bubblewrap on an old cluster", command + "--kube-version 1.30.2-eks.1", "from Kubernetes 1.33"},
		{"a cache on the read-only root", command + "--set config.repos[0].gate.cache=/var/cache/x", "read-only root"},
		{"tests without a gate", sqlite + "--set config.repos[0].tests=true --set-json config.repos[0].gate={}", "tests needs a gate"},
		{"reports without a command", command + "--set config.repos[0].gate.command=", "reports needs gate.command"},
		{"quarantine without reports", command + "--set-json config.repos[0].gate.reports=[]", "quarantine needs gate.reports"},
		{"a token in the values", sqlite + "--set config.forges.gitea.token=hunter2", "readable in the ConfigMap"},
		{"a database URL in the values", sqlite + "--set config.database=postgres://bot:hunter2@db", "readable in the ConfigMap"},
		{"a chat URL in the values", sqlite + "--set config.notify.url=https://chat.example.com/hunter2", "readable in the ConfigMap"},
		{"a token under a misspelt key", sqlite + "--set config.forges.gitea.tokn=hunter2", "tokn is not a key"},
		{"a misspelt config key", sqlite + "--set config.adminToken=hunter2", "adminToken is not a key"},
		{"a secret's file", sqlite + "--set config.signing_key_file=landbot.key", "write config.signing_key: {secret: NAME, key: KEY}"},
		{"a Secret without a key", sqlite + "--set config.admin_token.secret=landbot", "does not name a Secret and a key"},
		{"a forge without its token", sqlite + "--set config.forges.gitea.token=", "gitea.token is required"},
		{"an unknown kind of forge", sqlite + "--set config.forges.gitea.kind=svn", "must be gitea, forgejo or github"},
		{"a repository on an unknown forge", sqlite + "--set config.repos[0].forge=gitae", "not under config.forges"},
		{"no repository on a forge", "--set config.repos[0].name=acme/x", "nothing to serve"},
		{"a port of its own", sqlite + "--set config.listen=127.0.0.1:80", "the chart sets config.listen"},
		{"a label that hides the pods", sqlite + `--set podLabels.app\.kubernetes\.io/name=x`, "leave it out of podLabels"},
		{"root", sqlite + "--set podSecurityContext.runAsUser=0", "runAsUser"},
		{"a misspelt value", sqlite + "--set replicaCount=2", "replicaCount"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			_, err := helm(t, "template landbot", c.args)
			if err == nil || !strings.Contains(err.Error(), c.reason) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("want a failure that says %q and repeats no secret; got %v", c.reason, err)
			}
		})
	}
}
