# Save this as .gitea/workflows/ci.yml, or on Forgejo as .forgejo/workflows/ci.yml.
# landbot knows the job as "ci / test": the workflow's name, then the job's.
name: ci

on:
  pull_request: # for required_checks
  push:
    branches:
      - main # for the watch
      - "landbot/**" # for the gate

jobs:
  test:
    runs-on: ubuntu-latest # a label of your runner
    steps:
      - uses: actions/checkout@v4
      - run: make test
