package charts_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"landbot/test/testkit"
)

func TestDefaultIsOneRestrictedPodOnAVolume(t *testing.T) {
	r := render(t, "")
	want := []string{"ConfigMap/landbot", "Deployment/landbot", "PersistentVolumeClaim/landbot", "Service/landbot", "Service/landbot-admin"}
	if got := slices.Sorted(maps.Keys(r)); !slices.Equal(got, want) {
		t.Errorf("objects are %v, want %v", got, want)
	}
	r.want(t, map[string]string{
		deployment + "replicas":                              "1",
		deployment + "strategy":                              "{type: Recreate}",
		pod + "automountServiceAccountToken":                 "false",
		pod + "securityContext runAsNonRoot":                 "true",
		pod + "securityContext seccompProfile":               "{type: RuntimeDefault}",
		pod + "volumes data persistentVolumeClaim":           "{claimName: landbot}",
		pod + "volumes tmp emptyDir":                         "{}",
		container + "volumeMounts tmp":                       "{name: tmp, mountPath: /tmp}",
		container + "securityContext":                        "{allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}",
		"PersistentVolumeClaim/landbot metadata annotations": "{helm.sh/resource-policy: keep}",
	})
}

func TestAnExistingClaimTakesThePlaceOfANewOne(t *testing.T) {
	render(t, sqlite+"--set persistence.existingClaim=restored").want(t, map[string]string{
		"PersistentVolumeClaim/landbot":            "null",
		pod + "volumes data persistentVolumeClaim": "{claimName: restored}",
	})
}

func TestReplicasRollAndShareNoVolume(t *testing.T) {
	r := render(t, replicas)
	r.want(t, map[string]string{
		deployment + "replicas":                           "3",
		deployment + "strategy":                           "{type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}",
		pod + "volumes data":                              "{name: data, emptyDir: {}}",
		container + "image":                               "example/landbot:1.2",
		"PersistentVolumeClaim/landbot":                   "null",
		"PodDisruptionBudget/landbot spec maxUnavailable": "1",
	})
	labels := at[map[string]string](t, r, deployment+"template metadata labels")
	for _, path := range []string{
		deployment + "selector matchLabels", "Service/landbot spec selector", "Service/landbot-admin spec selector",
		"PodDisruptionBudget/landbot spec selector matchLabels", "NetworkPolicy/landbot spec podSelector matchLabels",
	} {
		if !selects(at[map[string]string](t, r, path), labels) {
			t.Errorf("%s misses the pods", path)
		}
	}
}

func selects(selector, labels map[string]string) bool {
	for name, value := range selector {
		if labels[name] != value {
			return false
		}
	}
	return len(selector) > 0
}

func TestOnlyWebhooksAndLogsLeaveTheCluster(t *testing.T) {
	render(t, replicas).want(t, map[string]string{
		"Ingress/landbot spec rules": `[{host: landbot.example.com, http: {paths: [
			{path: /webhooks, pathType: Prefix, backend: {service: {name: landbot, port: {name: webhooks}}}},
			{path: /logs, pathType: Prefix, backend: {service: {name: landbot, port: {name: webhooks}}}}]}}]`,
		"Service/landbot spec type":       "LoadBalancer",
		"Service/landbot spec ports":      "[{name: webhooks, port: 8000, targetPort: webhooks}]",
		"Service/landbot-admin spec type": "ClusterIP",
		"NetworkPolicy/landbot spec ingress": `[{ports: [{port: 8080, protocol: TCP}]}, {ports: [{port: 8081, protocol: TCP}],
			from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]}]`,
		"NetworkPolicy/landbot spec policyTypes": "[Ingress, Egress]",
	})
	render(t, sqlite+"--set networkPolicy.enabled=true").want(t, map[string]string{
		"NetworkPolicy/landbot spec ingress":     "[{ports: [{port: 8080, protocol: TCP}]}]",
		"NetworkPolicy/landbot spec policyTypes": "[Ingress]",
	})
}

func TestPrometheusScrapesTheAdminServiceWithTheToken(t *testing.T) {
	r := render(t, replicas)
	r.want(t, map[string]string{
		"ServiceMonitor/landbot spec endpoints": `[{port: admin, path: /metrics, interval: 30s,
			authorization: {type: Bearer, credentials: {name: landbot, key: admin-token}}}]`,
		"ServiceMonitor/landbot metadata labels release": "prometheus",
	})
	selector := at[map[string]string](t, r, "ServiceMonitor/landbot spec selector matchLabels")
	for service, want := range map[string]bool{"Service/landbot-admin": true, "Service/landbot": false} {
		if got := selects(selector, at[map[string]string](t, r, service+" metadata labels")); got != want {
			t.Errorf("%s is scraped: %v", service, got)
		}
	}
}

func TestANewConfigRollsThePods(t *testing.T) {
	checksum := func(args string) string {
		return at[string](t, render(t, args), deployment+"template metadata annotations checksum/config")
	}
	before := checksum(sqlite)
	if checksum(sqlite+"--set config.poll=1m") == before {
		t.Error("the pods stay, with the old config")
	}
	if checksum(sqlite+"--set persistence.size=20Gi") != before {
		t.Error("the pods roll, with the same config")
	}
}

func TestBubblewrapGetsAUserNamespaceAndNoPrivilege(t *testing.T) {
	render(t, command).want(t, map[string]string{
		pod + "hostUsers":                      "false",
		pod + "securityContext seccompProfile": "{type: Unconfined}",
		container + "securityContext": `{allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]},
			procMount: Unmasked, appArmorProfile: {type: Unconfined}}`,
	})
}

func TestAnyReleaseNameGivesServicesValidNames(t *testing.T) {
	for name, want := range map[string]string{
		"1.team":                "landbot-1-team-admin",
		strings.Repeat("a", 53): strings.Repeat("a", 53) + "-lan-admin",
	} {
		manifest, err := helm(t, "template "+name, "")
		testkit.Must(t, err)
		if !strings.Contains(string(manifest), "  name: "+want+"\n") {
			t.Errorf("release %s has no Service %s:\n%s", name, want, manifest)
		}
	}
}
