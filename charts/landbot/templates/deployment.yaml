{{- $resolved := include "landbot.resolved" . | fromJson }}
{{- $name := include "landbot.fullname" . }}
{{- $postgres := .Values.config.database -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "landbot.metadata" . | nindent 2 }}
spec:
  replicas: {{ int .Values.replicas }}
  strategy:
    {{- if $postgres }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    # SQLite serves one process, so the old pod must end first.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "landbot.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "landbot.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (toJson $resolved.config | sha256sum)) (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ int .Values.terminationGracePeriodSeconds }}
      {{- if .Values.bubblewrap }}
      hostUsers: false
      {{- end }}
      securityContext:
        runAsNonRoot: true
        # Otherwise each start walks every mirror.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: {{ .Values.bubblewrap | default false | ternary "Unconfined" "RuntimeDefault" }}
        {{- with .Values.podSecurityContext }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: landbot
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [serve]
          env:
            - {name: LANDBOT_CONFIG, value: /etc/landbot/landbot.yaml}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: webhooks, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          # The ports open once the database is migrated.
          startupProbe:
            httpGet: {path: /healthz, port: webhooks}
            periodSeconds: 2
            failureThreshold: 150
          # /healthz does not ask the database: a restart would not mend that.
          livenessProbe:
            httpGet: {path: /healthz, port: webhooks}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: webhooks}
            timeoutSeconds: 3
            periodSeconds: 5
          {{- if $postgres }}
          # Webhooks still arrive until every proxy has dropped this pod.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            {{- if .Values.bubblewrap }}
            procMount: Unmasked
            appArmorProfile: {type: Unconfined}
            {{- end }}
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/landbot, readOnly: true}
            {{- if $resolved.secrets }}
            - {name: secrets, mountPath: /etc/landbot-secrets, readOnly: true}
            {{- end }}
            - {name: data, mountPath: /var/lib/landbot}
            - {name: tmp, mountPath: /tmp}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        {{- with $resolved.secrets }}
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- range $secret, $keys := . }}
              - secret:
                  name: {{ quote $secret }}
                  items:
                    {{- range $key, $_ := $keys }}
                    - {key: {{ quote $key }}, path: {{ print $secret "/" $key | quote }}}
                    {{- end }}
              {{- end }}
        {{- end }}
        - name: data
          {{- if $postgres }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: {claimName: {{ .Values.persistence.existingClaim | default $name | quote }}}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "landbot.selector" . | nindent 14 }}
      {{- end }}
      {{- range $field, $value := pick .Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
