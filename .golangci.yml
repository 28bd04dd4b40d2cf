version: "2"
run:
  build-tags: [bench, soak]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      # Outside tests, imports point down. The layers, from the top:
      #   cmd > cli > server > bot > land > store > forge > record/* > git > report > life > record
      #   > checks, config > protocol > git/object, git/refname, logging, queue
      # Each rule keeps one layer out of all that lies below it. A pkg is a prefix, unless it ends in $.
      rules:
        cli:
          files: ["!$test", "**/internal/**", "!**/internal/cli/**"]
          deny: [{pkg: landbot/internal/cli}]
        server:
          files: ["!$test", "**/internal/**", "!**/internal/{cli,server}/**"]
          deny: [{pkg: landbot/internal/server}]
        bot:
          files: ["!$test", "**/internal/**", "!**/internal/{cli,server,bot}/**"]
          deny: [{pkg: landbot/internal/bot}]
        land:
          files: ["!$test", "**/internal/**", "!**/internal/{cli,server,bot,land}/**"]
          deny: [{pkg: landbot/internal/land}]
        store:
          files: ["!$test", "**/internal/**", "!**/internal/{cli,server,bot,land,store}/**"]
          deny: [{pkg: landbot/internal/store}]
        forge:
          files: ["!$test", "**/internal/**", "!**/internal/{cli,server,bot,land,store,forge}/**"]
          deny: [{pkg: landbot/internal/forge}]
        record-tools:
          files: ["!$test", "**/internal/{git,report,life,checks,config,protocol,logging,queue}/**", "**/internal/record/*.go"]
          deny: [{pkg: landbot/internal/record/}]
        git:
          files: ["!$test", "**/internal/{report,life,checks,config,protocol,git/object,git/refname,logging,queue}/**", "**/internal/record/*.go"]
          deny: [{pkg: landbot/internal/git$}, {pkg: landbot/internal/git/mirror}]
        report:
          files: ["!$test", "**/internal/{life,record,checks,config,protocol,git/object,git/refname,logging,queue}/**"]
          deny: [{pkg: landbot/internal/report}]
        life:
          files: ["!$test", "**/internal/{record,checks,config,protocol,git/object,git/refname,logging,queue}/**"]
          deny: [{pkg: landbot/internal/life}]
        record:
          files: ["!$test", "**/internal/{checks,config,protocol,git/object,git/refname,logging,queue}/**"]
          deny: [{pkg: landbot/internal/record}]
        checks-and-config:
          files: ["!$test", "**/internal/{protocol,git/object,git/refname,logging,queue}/**"]
          deny: [{pkg: landbot/internal/checks}, {pkg: landbot/internal/config}]
        protocol:
          files: ["!$test", "**/internal/{git/object,git/refname,logging,queue}/**"]
          deny: [{pkg: landbot/internal/protocol}]
        # These packages do no I/O. The rules above keep our other impure packages out of them.
        pure:
          files: ["!$test", "**/internal/{report,life,checks,protocol,git/object,git/refname,queue,land/gate/gatestate}/**", "**/internal/record/*.go"]
          deny: [{pkg: os}, {pkg: net/http}, {pkg: database/sql}, {pkg: landbot/internal/config}, {pkg: landbot/internal/logging}]
        test-scaffolding:
          files: ["!$test", "**/{internal,cmd}/**"]
          deny: [{pkg: landbot/test}]
    errcheck:
      # Printing to a terminal or a buffer has no useful way to fail.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until)$', msg: use the clock that this code is given}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # The core runs on one injected clock. The loop's timers and the sandbox's limits are the machine's.
      - {linters: [forbidigo], path-except: 'internal/(life|checks|queue|report|land|bot|forge/view|forge/roles)/'}
      - {linters: [forbidigo], path: '_test\.go$|internal/bot/loop/|internal/land/sandbox/'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
