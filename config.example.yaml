# An example that uses most keys; `landbot init` writes a shorter one.
# docs/admin/config.md has every key and default. Relative paths start at this file's folder.
# Each secret is a value, ${NAME} from the environment, or a file named under <key>_file.

listen: 127.0.0.1:8080            # POST /webhooks/<forge name>, GET /healthz and /readyz
public_url: https://landbot.example.com   # where forges reach that port
admin_listen: 127.0.0.1:8081      # dashboard, API and metrics
admin_auth: always                # remote: a read from loopback needs no token
data_dir: landbot-data            # mirrors, SQLite, the signing key and the admin token
poll: 30s                         # finds what webhooks miss
# admin_token: ${ADMIN_TOKEN}
# database: ${DATABASE_URL}       # PostgreSQL; needed for replicas
# signing_key_file: landbot.key   # OpenSSH format; replicas share one
# notify:
#   - url: ${CHAT_WEBHOOK_URL}
#   - command: ./page-someone

forges:
  gitea:
    kind: gitea
    url: https://git.example.com
    token: ${LANDBOT_TOKEN}       # of landbot's own account
    webhook_secret: ${LANDBOT_WEBHOOK_SECRET}
    # account_ids: {dave: 42}     # the account that a login means; by default, the one that had it when first seen
  # github:
  #   kind: github
  #   app_id: 12345
  #   private_key_file: app.pem
  #   webhook_secret_file: webhook-secret

repos:                            # the first entry that matches repository and branch wins
  - name: acme/wordcount          # or acme/*
    forge: gitea
    branches: [main, "release/*"]
    mode: enforce                 # observe: reply with verdicts, push nothing

    workers: [alice, bob, acme/agents, acme/people, "renovate[bot]"]   # logins or org/team
    coordinators: [carol]         # write briefs and grants
    owners: [dave]                # approve changes to fenced paths
    # owner_keys: [ssh-ed25519 AAAA…]      # then only signed approvals count
    # override_keys: [ssh-ed25519 AAAA…]   # may land by hand when the bot is down

    rules:                        # the first match gives the scope, unless there is a brief
      - {user: "renovate[bot]", paths: [go.mod, go.sum], evidence_required: false, ready_on: green}
      - {user: acme/people, paths: ["**"], evidence_required: false, ready_on: approval, required_approvals: 1, approvers: [acme/people], tests: false}
      - {user: bob, profile: docs, paths: [docs/], except: [docs/adr/], new_only: [news/]}
      - {user: alice, epic: "wc-*", paths: [src/, README.md, CHANGELOG.md]}
    brief_limit: [src/, docs/, README.md, CHANGELOG.md, handoff/, runs/]   # no brief or grant reaches further
    fence: [ci/, check.sh]        # beside .github/, .gitea/, .forgejo/ and control-room.json
    protected_tags: ["v*"]

    evidence: {required: true, handoff_dir: handoff, runs_dir: runs, results: [check.sh]}
    required_checks: [ci/test]    # on the worker's own commit
    gate:                         # on the merge that will land
      checks: [ci/test]
      slots: 4
      timeout: 1h
      ignore: [docs/, "*.md"]     # no test reads these, so a change to them alone lands at once
    tests:                        # an epic may not bend the tests that judge it
      paths: [tests/, "*_test.go"]   # default: the usual places
      red_first: false            # true: a new test must fail without the change
      edits: free                 # approve: changing a line of an existing test waits for an owner
    guards: {undo: true, files: true, max_file_size: 5MiB}   # refuse stale files, conflict markers and the like
    union_merge: [CHANGELOG.md]   # append-only: keep both sides
    auto_resolve: [src/, go.mod, go.sum]   # settle conflicts in which both sides only add lines
    watch: {checks: [ci/test], revert: true}   # on the branch, after a landing
    desk: {file_issues: true, silent_after: 2h, max_returns: 2, collisions: true}
    on_unrecorded: alert          # or pause

  - name: acme/tools              # no forge: for `landbot check` and `landbot land` only
    branch_prefix: claude/
    rules:
      - paths: [src/, api/]
    gate:
      setup: go mod download      # first, with the public web
      # setup_hosts: [packages.example.com:8443]   # what else it may reach
      command: go test -json ./... > report.json   # in a sandbox, without the network
      reports: [report.json]      # how each test ended: go test -json, or JUnit XML
      # quarantine: [tools.TestFlaky]   # still runs, but fails no run; see `landbot flakes`
      cache: /var/cache/landbot/tools
      env: {XDG_CACHE_HOME: /var/cache/landbot/tools, GOMODCACHE: /var/cache/landbot/tools/mod}
      memory: 8GiB                # for one command; `landbot doctor` says how far these hold
      processes: 4096
    tests: true
    guards: true
    regenerate:
      - {paths: [api/client/], command: make client}
