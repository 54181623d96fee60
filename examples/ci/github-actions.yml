# Save as .github/workflows/skills.yml in the repository that holds your skills,
# and set the variable SKILLBUS_REPOSITORY to your copy of skillbus (owner/name).
name: Scan skills
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  security-events: write
jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.SKILLBUS_REPOSITORY }}
          path: .skillbus-source
      - uses: actions/setup-go@v5
        with:
          go-version-file: .skillbus-source/go.mod
          cache-dependency-path: .skillbus-source/go.sum
      - run: go -C .skillbus-source install ./services/skillbus
      # Exits 1 if a skill is flagged. If you add --config or --baseline, protect
      # those files with CODEOWNERS: a pull request could change them too.
      - run: skillbus scan .claude/skills --format sarif > skills.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: skills.sarif
