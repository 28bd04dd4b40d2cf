# Goes on top of sqlite.yaml: a gate that runs in the pod.
bubblewrap: true
config:
  repos:
    - name: acme/wordcount
      forge: gitea
      workers: [alice]
      owners: [dave]
      rules: [{paths: [src/]}]
      gate: {command: sh check.sh, cache: /var/lib/landbot/cache}
