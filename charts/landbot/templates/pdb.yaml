{{- if and .Values.podDisruptionBudget.enabled (gt (int .Values.replicas) 1) -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "landbot.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # While the database is down no pod is ready, and that must not hold up a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "landbot.selector" . | nindent 6 }}
{{- end }}
