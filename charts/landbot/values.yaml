# Build the image from the Dockerfile, and push it where the cluster can pull it.
image:
  repository: landbot
  tag: ""                 # default: the chart's appVersion; may end in @sha256:…
  pullPolicy: IfNotPresent
  pullSecrets: []         # names

# More than one needs config.database.
replicas: 1

# landbot's own config (docs/admin/config.md), with these differences:
# - Each secret names an existing Secret and a key in it: {secret: NAME, key: KEY}.
# - The signing key is such a secret, under signing_key.
# - The chart sets listen, admin_listen and data_dir, adds its Service to admin_hosts, and takes
#   public_url from the ingress unless it is given.
# - admin_auth is always, unless it is given.
config:
  # database: {secret: landbot-db, key: uri}           # PostgreSQL; needs the next two
  # signing_key: {secret: landbot, key: signing-key}   # default: made on the volume
  # admin_token: {secret: landbot, key: admin-token}   # default: made on the volume
  # forges:
  #   gitea:
  #     kind: gitea
  #     url: https://git.example.com
  #     token: {secret: landbot, key: gitea-token}
  #     webhook_secret: {secret: landbot, key: webhook-secret}
  # Replace this entry: it lets the chart render and lint, and an install refuses it.
  repos:
    - name: example/placeholder

# The volume for SQLite, mirrors and generated keys. It outlives `helm uninstall`.
# With PostgreSQL there is none: each pod keeps its mirrors in an emptyDir.
persistence:
  size: 10Gi
  storageClass: ""        # default: the cluster's
  existingClaim: ""

# Lets bubblewrap confine gate.command and regenerate in the pod. The pod gets a user namespace of
# its own, an unmasked /proc, and no seccomp or AppArmor profile. That needs Kubernetes 1.33, and
# the baseline and restricted Pod Security levels refuse it.
bubblewrap: false

# For webhooks and health. The admin port has a ClusterIP Service of its own.
service:
  type: ClusterIP
  port: 80
  annotations: {}

# Routes /webhooks and /logs, and nothing else. Let the controller pass bodies of 25 MiB.
ingress:
  enabled: false
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}

# With several replicas, a drain takes one at a time.
podDisruptionBudget:
  enabled: true

# Needs the Prometheus Operator, and config.admin_token.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

networkPolicy:
  enabled: false
  webhooksFrom: []        # NetworkPolicy peers; none: anyone
  adminFrom: []           # NetworkPolicy peers; none: nobody
  egress: []              # NetworkPolicy rules, to which DNS is added; none: no limit

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

# The image's user. Set these to null where the cluster assigns the ids.
podSecurityContext:
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001

terminationGracePeriodSeconds: 60
nameOverride: ""
fullnameOverride: ""
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

# For a proxy or a private certificate authority.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
