{{/*
The config as landbot reads it, and the Secrets' keys that it needs, as JSON:
{"config": {…}, "secrets": {"<Secret>": {"<key>": true}}}
*/}}
{{- define "landbot.resolved" -}}
{{- $config := deepCopy .Values.config -}}
{{- $secrets := dict -}}

{{- range $key := list "database" "admin_token" "signing_key" -}}
  {{- include "landbot.secretToFile" (list $secrets $config $key "config") -}}
{{- end -}}
{{- range $name, $forge := $config.forges -}}
  {{- range $key := list "token" "webhook_secret" "private_key" -}}
    {{- include "landbot.secretToFile" (list $secrets $forge $key (print "config.forges." $name)) -}}
  {{- end -}}
{{- end -}}
{{- range $i, $sink := include "landbot.list" $config.notify | fromJsonArray -}}
  {{- include "landbot.secretToFile" (list $secrets $sink "url" (printf "config.notify[%d]" $i)) -}}
  {{- $_ := set $config "notify" (append (eq $i 0 | ternary list $config.notify) $sink) -}}
{{- end -}}

{{- $admin := print (include "landbot.fullname" .) "-admin" -}}
{{- $inNamespace := print $admin "." .Release.Namespace -}}
{{- $hosts := list $admin $inNamespace (print $inNamespace ".svc") (print $inNamespace ".svc.cluster.local") -}}
{{- $_ := set $config "admin_hosts" (concat $hosts (include "landbot.list" $config.admin_hosts | fromJsonArray)) -}}
{{- $_ := set $config "admin_auth" ($config.admin_auth | default "always") -}}
{{- $_ := set $config "public_url" (include "landbot.publicURL" .) -}}
{{- $_ := set $config "listen" "0.0.0.0:8080" -}}
{{- $_ := set $config "admin_listen" "0.0.0.0:8081" -}}
{{- /* Below the volume's root, which belongs to root and may hold lost+found. */ -}}
{{- $_ := set $config "data_dir" "/var/lib/landbot/data" -}}
{{- dict "config" $config "secrets" $secrets | toJson -}}
{{- end }}

{{/* In a section, replaces key: {secret, key} with key_file, and notes the Secret's key. */}}
{{- define "landbot.secretToFile" -}}
{{- $secrets := index . 0 }}{{ $section := index . 1 }}{{ $key := index . 2 }}{{ $where := index . 3 -}}
{{- $how := printf "write %s.%s: {secret: NAME, key: KEY}, naming an existing Secret" $where $key -}}
{{- if hasKey $section (print $key "_file") -}}
  {{- fail (printf "%s.%s_file names a file that the pod does not have: %s" $where $key $how) -}}
{{- end -}}
{{- with get $section $key -}}
  {{- if not (kindIs "map" .) -}}
    {{- fail (printf "%s.%s is a secret, and would be readable in the ConfigMap: %s" $where $key $how) -}}
  {{- end -}}
  {{- $named := and (kindIs "string" .secret) (kindIs "string" .key) (eq (len .) 2) -}}
  {{- if not (and $named (regexMatch "^[a-z0-9][a-z0-9.-]*$" .secret) (regexMatch "^[.]?[\\w-][\\w.-]*$" .key)) -}}
    {{- fail (printf "%s.%s does not name a Secret and a key: %s" $where $key $how) -}}
  {{- end -}}
  {{- $_ := set $secrets .secret (set (get $secrets .secret | default dict) .key true) -}}
  {{- $_ := set $section (print $key "_file") (printf "/etc/landbot-secrets/%s/%s" .secret .key) -}}
{{- end -}}
{{- $_ := unset $section $key -}}
{{- end }}

{{/* A config list as JSON. In landbot's config a single item needs no brackets. */}}
{{- define "landbot.list" -}}
{{ kindIs "slice" . | ternary . (compact (list .)) | toJson }}
{{- end }}
