{{- define "landbot.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Short enough to take "-admin". A Service's name has no dots, and starts with a letter. */}}
{{- define "landbot.fullname" -}}
{{- $name := include "landbot.name" . -}}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- if regexMatch "^[0-9]" $full }}{{ $full = printf "%s-%s" $name .Release.Name }}{{ end -}}
{{ .Values.fullnameOverride | default $full | replace "." "-" | trunc 57 | trimSuffix "-" }}
{{- end }}

{{- define "landbot.selector" -}}
app.kubernetes.io/name: {{ include "landbot.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "landbot.labels" -}}
{{ include "landbot.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 }}
{{- end }}

{{- define "landbot.metadata" -}}
name: {{ include "landbot.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "landbot.labels" . | nindent 2 }}
{{- end }}

{{- define "landbot.publicURL" -}}
{{- if .Values.config.public_url -}}
{{ trimSuffix "/" .Values.config.public_url }}
{{- else if .Values.ingress.enabled -}}
https://{{ lower .Values.ingress.host }}
{{- else -}}
http://{{ include "landbot.fullname" . }}.{{ .Release.Namespace }}.svc:{{ .Values.service.port }}
{{- end -}}
{{- end }}
