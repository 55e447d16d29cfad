name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/set-up
      - id: pages
        uses: actions/configure-pages@v6
      - run: cargo xtask build
        env:
          RETRY_STORM_SITE_URL: ${{ steps.pages.outputs.base_url }}/
          RETRY_STORM_USAGE_ENDPOINT: ${{ vars.RETRY_STORM_USAGE_ENDPOINT }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: www/dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
