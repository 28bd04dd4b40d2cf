# Goes on top of sqlite.yaml: a gate that runs in the pod.
bubblewrap: true
config:
  repos:
    - name: acme/wordcount
      forge: gitea
      workers: [alice]
      owners: [dave]
      rules: [{paths: [src/]}]
      fence: [check.sh]
      gate: {command: sh check.sh, reports: [junit.xml], quarantine: [toy.TestFlaky], cache: /var/lib/landbot/cache}
      tests: {}
      guards: {undo: true, files: true, max_file_size: 10485760}
