{{- if .Values.ingress.enabled }}
{{- $host := .Values.ingress.host | default "" | lower | quote -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "landbot.metadata" . | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ $host }}
      http:
        paths:
          {{- range list "/webhooks" "/logs" }}
          - path: {{ . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "landbot.fullname" $ }}
                port: {name: webhooks}
          {{- end }}
{{- end }}
