name: gapscan weekly report
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  GAPSCAN_SOURCE: git+https://github.com/YOUR-ORG/gapscan

jobs:
  scan:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3] # add more for a larger organisation
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install "$GAPSCAN_SOURCE"
      - name: Clone this shard's repos, and get their rules
        shell: bash
        env:
          GH_TOKEN: ${{ secrets.GAPSCAN_READ_TOKEN }} # may read the contents of the organisation's repos
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          mkdir -p clones rules
          gh repo list "$GITHUB_REPOSITORY_OWNER" --no-archived --source --limit 10000 \
            --json name,defaultBranchRef --jq '.[] | "\(.name) \(.defaultBranchRef.name)"' |
            sort | awk -v shard="$SHARD" -v shards="$SHARDS" 'NR % shards == shard' > repos.txt
          while read -r name branch; do
            repo="$GITHUB_REPOSITORY_OWNER/$name"
            gh repo clone "$repo" "clones/$name.git" -- --bare --single-branch --quiet || echo "::warning::No clone of $repo"
            gh api "repos/$repo/rules/branches/$branch" > "rules/$name.json" || rm "rules/$name.json"
          done < repos.txt
      - run: gapscan report clones --since 6m --every month --github-rules rules --save snapshots -o shard.html
      - uses: actions/upload-artifact@v5
        with:
          name: snapshots-${{ matrix.shard }}
          path: snapshots

  report:
    needs: scan
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install "$GAPSCAN_SOURCE"
      - uses: actions/download-artifact@v6
        with:
          pattern: snapshots-*
          path: snapshots
          merge-multiple: true
      - run: |
          gapscan report snapshots --since 6m --every month -o governance.html
          gapscan report snapshots --since 6m --every month --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v5
        with:
          name: governance-report
          path: governance.html
