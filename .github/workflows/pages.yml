# Publishes the site with the packed models beside it. In the repository's settings, set the source
# of Pages to GitHub Actions.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - name: Install Rust
        run: |
          rustup toolchain install 1.96.0 --profile minimal
          rustup default 1.96.0
      - name: Keep tools, weights and compiled dependencies
        uses: actions/cache@v4
        with:
          key: pages-${{ hashFiles('Cargo.lock', 'crates/xtask/src/tools.rs') }}
          restore-keys: pages-
          path: |
            ~/.cache/doubletake
            ~/.cargo/registry
            target
      - name: Build the site
        run: cargo xtask build
      - name: Pack SmolVLM-256M and the scorer
        run: cargo run --release --locked -- pack --with-scorer
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
