apiVersion: v1
kind: Service
metadata:
  {{- include "landbot.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "landbot.selector" . | nindent 4 }}
  ports:
    - {name: webhooks, port: {{ int .Values.service.port }}, targetPort: webhooks}
---
# Apart, so that no service.type exposes it.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "landbot.fullname" . }}-admin
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "landbot.labels" . | nindent 4 }}
    app.kubernetes.io/component: admin
spec:
  type: ClusterIP
  selector:
    {{- include "landbot.selector" . | nindent 4 }}
  ports:
    - {name: admin, port: 8081, targetPort: admin}
