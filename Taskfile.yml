version: "3"

env:
  CGO_ENABLED: "0"

tasks:
  default:
    silent: true
    cmd: task --list

  build:
    desc: Build bin/skillbus
    cmd: go build -o bin/ ./services/skillbus

  demo:
    desc: Gate the example skills, in scratch folders
    cmd: go run ./services/skillbus serve --inbox examples/skills --data "$(mktemp -d)" --install "$(mktemp -d)/skills"

  test:
    desc: Run every test
    cmd: go test ./...

  ci:
    desc: Install the tools, then type-check, lint and test
    cmd: bash .ci/run

  generate:
    desc: Rewrite the JSON schemas and the OpenAPI document from the Go types
    cmd: go test ./services/internal/testenv ./services/gateway -run GoTypes -update

  cluster:
    desc: Run three NATS nodes and two of every worker, as processes on loopback
    cmd: go run ./services/internal/testenv/cluster {{.CLI_ARGS}}

  bench:
    desc: Print the server's speed as ratios to bare NATS
    cmd: go run ./services/internal/testenv/bench {{.CLI_ARGS}}

  package:
    desc: Build archives and checksums for Linux, macOS and Windows into dist/
    vars:
      DESCRIBED:
        sh: git describe --tags --always --dirty
    cmd: go run ./deploy/release {{.VERSION | default .DESCRIBED}} {{.CLI_ARGS}}
