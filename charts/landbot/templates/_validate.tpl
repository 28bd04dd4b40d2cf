{{/* Fails, with every reason at once, on values that cannot work. */}}
{{- define "landbot.validate" -}}
{{- $reasons := list -}}
{{- range list "landbot.stateProblems" "landbot.networkProblems" "landbot.configProblems" "landbot.commandProblems" -}}
  {{- range include . $ | splitList "\n" -}}
    {{- with trim . }}{{ $reasons = append $reasons . }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- with $reasons }}{{ fail (print "these values cannot work:\n- " (join "\n- " .)) }}{{ end -}}
{{- end }}

{{/* Each of these gives one reason a line. */}}

{{- define "landbot.stateProblems" }}
{{ $config := .Values.config }}
{{ $several := gt (int .Values.replicas) 1 }}
{{ if and $several (not $config.database) }}
  several replicas need PostgreSQL, since SQLite serves one process: set config.database
{{ end }}
{{ if or $several $config.database }}
  {{ if not $config.signing_key }}
    with PostgreSQL or several replicas, each pod would make its own signing key, which the hook does not trust: set config.signing_key
  {{ end }}
  {{ if not $config.admin_token }}
    with PostgreSQL or several replicas, each pod would make its own admin token: set config.admin_token
  {{ end }}
{{ end }}
{{ if and $config.database (or .Values.persistence.existingClaim .Values.persistence.storageClass) }}
  with PostgreSQL the pods use no volume claim: leave out persistence.existingClaim and persistence.storageClass
{{ end }}
{{ end }}

{{- define "landbot.networkProblems" }}
{{ if .Values.ingress.enabled }}
  {{ if not .Values.ingress.host }}
    an ingress needs the name that the forge calls: set ingress.host
  {{ else if not (regexMatch "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$" (lower .Values.ingress.host)) }}
    ingress.host must be a host's name, without a scheme, port, path or *
  {{ end }}
{{ end }}
{{ if .Values.serviceMonitor.enabled }}
  {{ if not .Values.config.admin_token }}
    Prometheus needs the admin token to read /metrics: set config.admin_token
  {{ end }}
  {{ if and .Values.networkPolicy.enabled (not .Values.networkPolicy.adminFrom) }}
    the network policy would keep Prometheus from the admin port: set networkPolicy.adminFrom
  {{ end }}
{{ end }}
{{ range $label, $_ := include "landbot.labels" . | fromYaml }}
  {{ if hasKey ($.Values.podLabels | default dict) $label }}
    the chart sets the label {{ $label }}, and finds its pods by it: leave it out of podLabels
  {{ end }}
{{ end }}
{{ end }}

{{- define "landbot.configProblems" }}
{{ $config := .Values.config }}
{{ range list "listen" "admin_listen" "data_dir" }}
  {{ if hasKey $config . }}
    the chart sets config.{{ . }}: leave it out
  {{ end }}
{{ end }}
{{/* A misspelt key may hold a secret, which must not reach the ConfigMap. */}}
{{ range $key, $_ := omit $config "listen" "admin_listen" "data_dir" "public_url" "admin_hosts" "admin_auth" "admin_token" "database" "signing_key" "trusted_keys" "retired_keys" "poll" "notify" "forges" "repos" }}
  config.{{ $key }} is not a key of landbot's config
{{ end }}
{{ $keysOf := dict "gitea" (list "url" "token" "webhook_secret") "forgejo" (list "url" "token" "webhook_secret") "github" (list "app_id" "private_key" "webhook_secret") }}
{{ range $name, $forge := $config.forges }}
  {{ range get $keysOf (toString $forge.kind | lower) | default list }}
    {{ if not (get $forge .) }}
      config.forges.{{ $name }}.{{ . }} is required
    {{ end }}
  {{ else }}
    config.forges.{{ $name }}.kind must be gitea, forgejo or github
  {{ end }}
  {{ range $key, $_ := omit $forge "kind" "url" "api_url" "account_ids" "app_id" "token" "private_key" "webhook_secret" }}
    config.forges.{{ $name }}.{{ $key }} is not a key of a forge
  {{ end }}
{{ end }}
{{ $repos := include "landbot.list" $config.repos | fromJsonArray }}
{{ $served := false }}
{{ range $i, $repo := $repos }}
  {{ if $repo.forge }}
    {{ $served = true }}
    {{ if not (hasKey ($config.forges | default dict) (toString $repo.forge)) }}
      config.repos[{{ $i }}].forge is {{ $repo.forge }}, which is not under config.forges
    {{ end }}
    {{ if not $repo.workers }}
      config.repos[{{ $i }}].workers is required
    {{ end }}
  {{ end }}
  {{ $gate := $repo.gate | default dict }}
  {{ $testsOff := has (toString $repo.tests | lower) (list "false" "no" "off") }}
  {{ if and (hasKey $repo "tests") (not $testsOff) (not (or $gate.checks $gate.command)) }}
    config.repos[{{ $i }}].tests needs a gate, which runs the tests: set gate.checks or gate.command
  {{ end }}
  {{ if and $gate.reports (not $gate.command) }}
    config.repos[{{ $i }}].gate.reports needs gate.command: landbot reads only the files that its own command writes
  {{ end }}
  {{ if and $gate.quarantine (not $gate.reports) }}
    config.repos[{{ $i }}].gate.quarantine needs gate.reports, which say which tests failed
  {{ end }}
{{ end }}
{{/* Without a cluster, as in `helm lint` and `helm template`, lookup finds nothing. */}}
{{ $untouched := and (eq (toJson $repos) `[{"name":"example/placeholder"}]`) (not $config.forges) }}
{{ if and (not $served) (or (not $untouched) (lookup "v1" "ConfigMap" .Release.Namespace "")) }}
  landbot would have nothing to serve: set config.forges, and list under config.repos a repository that names one
{{ end }}
{{ end }}

{{- define "landbot.commandProblems" }}
{{ $writable := list "/var/lib/landbot/" "/tmp/" }}
{{ range .Values.extraVolumeMounts }}
  {{ if not .readOnly }}{{ $writable = append $writable (print (clean .mountPath) "/") }}{{ end }}
{{ end }}
{{ range $i, $repo := include "landbot.list" .Values.config.repos | fromJsonArray }}
  {{ $gate := $repo.gate | default dict }}
  {{ if and $repo.forge (or $gate.command $repo.regenerate) }}
    {{ if not (or $.Values.bubblewrap (eq (toString $gate.sandbox | lower) "none")) }}
      config.repos[{{ $i }}] runs workers' code (gate.command or regenerate), which bubblewrap cannot confine in a restricted pod: use gate.checks, or set bubblewrap: true, or set gate.sandbox: none and let that code read landbot's keys
    {{ end }}
    {{ with $gate.cache }}
      {{ $cache := print (clean .) "/" }}
      {{ $found := false }}
      {{ range $writable }}{{ $found = or $found (hasPrefix . $cache) }}{{ end }}
      {{ if not $found }}
        config.repos[{{ $i }}].gate.cache is on the read-only root: use a folder such as /var/lib/landbot/cache
      {{ end }}
    {{ end }}
  {{ end }}
{{ end }}
{{ if and .Values.bubblewrap (semverCompare "<1.33.0-0" .Capabilities.KubeVersion.Version) }}
  bubblewrap: true needs pods with user namespaces, from Kubernetes 1.33
{{ end }}
{{ end }}
