version: 2
project_name: payonce

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/payonce/payonce/cli.version={{ .Tag }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, SECURITY.md, payonce.example.yaml, docs, deploy]

checksum:
  name_template: checksums.txt

changelog:
  disable: true # CHANGELOG.md is written for users

release:
  draft: true
