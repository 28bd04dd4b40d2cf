{{- $config := (include "landbot.resolved" . | fromJson).config }}
{{- include "landbot.validate" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "landbot.metadata" . | nindent 2 }}
data:
  landbot.yaml: |
    {{- toYaml $config | nindent 4 }}
