# Save as .github/workflows/ci.yml, and put your own tests in the last step.
name: ci

# Keep paths and paths-ignore out of these: a workflow that a filter skips reports nothing, and
# landbot would wait for it. The token "[skip ci]" in a commit's message has the same effect.
on:
  pull_request: # for required_checks
  push:
    branches:
      - main # for watch
      - "landbot/**" # the candidates, for gate.checks

# A candidate holds workers' code and runs as a push, so this workflow gets no secrets.
permissions:
  contents: read

# A new head cancels its pull request's old run. Each push has a group of its own, since landbot
# needs an answer for every candidate and for every landing.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  test: # the name of the check in landbot's config
    runs-on: ubuntu-latest
    timeout-minutes: 30 # below gate.timeout
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: make test
