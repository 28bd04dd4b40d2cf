# Goes on top of sqlite.yaml, and turns on all that the restricted Pod Security level allows.
replicas: 3
image: {repository: example/landbot, tag: "1.2", pullSecrets: [pull]}
config:
  database: {secret: landbot.db, key: uri}
  signing_key: {secret: landbot, key: signing-key}
  admin_token: {secret: landbot, key: admin-token}
  admin_hosts: landbot.internal.example.com
  notify:
    - url: {secret: landbot, key: chat-url}
    - command: |
        echo "{{ not a template }}"
        cat
  forges:
    github:
      kind: github
      app_id: 12345678
      private_key: {secret: landbot, key: app.pem}
      webhook_secret: {secret: landbot, key: webhook-secret}
  repos:
    - {name: acme/*, forge: github, workers: [alice], owners: [dave], rules: [{paths: [src/]}], gate: {checks: [ci/test]}}
    - {name: tools/*, forge: gitea, workers: [alice], owners: [dave], rules: [{paths: ["*.md"]}]}
service: {type: LoadBalancer, port: 8000}
ingress: {enabled: true, host: Landbot.example.com, className: nginx, tlsSecret: landbot-tls}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
networkPolicy:
  enabled: true
  adminFrom:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  egress:
    - ports: [{port: 443}, {port: 5432}]
podLabels: {team: platform}
podAnnotations: {example.com/owner: platform}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
extraEnv: [{name: SSL_CERT_DIR, value: /etc/company-ca}]
extraVolumes: [{name: ca, configMap: {name: company-ca}}]
extraVolumeMounts: [{name: ca, mountPath: /etc/company-ca, readOnly: true}]
