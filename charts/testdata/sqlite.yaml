# The least that serves a repository.
config:
  forges:
    gitea:
      kind: gitea
      url: https://git.example.com
      token: {secret: landbot, key: gitea-token}
      webhook_secret: {secret: landbot, key: webhook-secret}
  repos:
    - name: acme/wordcount
      forge: gitea
      workers: [alice]
      owners: [dave]
      rules: [{paths: ["**"]}]
