# With changesets on main, opens a pull request that sets the versions. Once that is merged, publishes them.
name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

jobs:
  release:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: npm ci
      - run: npm run typecheck && npm test
      - run: npm run check:release
        env:
          RRNN_CHROMIUM: /usr/bin/google-chrome
      - uses: changesets/action@v1
        with:
          version: npm run release:version
          publish: npm run release:publish
          commit: Set the versions for a release
          title: Set the versions for a release
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
