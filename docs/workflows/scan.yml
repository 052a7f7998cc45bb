name: gapscan
on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  gapscan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # so that the base is there
          persist-credentials: false
      - uses: YOUR-ORG/gapscan@main
        with:
          base: ${{ github.event.pull_request.base.sha }}
