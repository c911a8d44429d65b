# CONTRIBUTING.md says how to cut a release.
version: 2
project_name: tapgate

env:
  - CGO_ENABLED=0

before:
  hooks:
    - go run ./packaging/generate
    - sh -c 'gzip -9n build/man/*.1'

builds:
  - # .ci/run replaces this line with its own machine's target.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    # A snapshot keeps its paths, and so reuses what the tests compiled.
    flags: ["-trimpath={{ not .IsSnapshot }}"]
    # With the v, the version is the one that `go install` records for the same tag.
    ldflags: ["-s -w -X github.com/tapgate/tapgate/internal/doors/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs
      - {src: build/completions, dst: completions}
      - {src: build/man, dst: man/man1}
      - packaging/tapgate.service

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: |-
      approve what AI agents do on Android phones
      An agent proposes an action, a person sees in a terminal exactly what would
      happen and decides, and tapgate carries it out over ADB.
    homepage: https://github.com/tapgate/tapgate
    maintainer: The tapgate authors
    license: MIT
    section: utils
    recommends: [adb]
    suggests: [libnotify-bin, nodejs, tesseract-ocr]
    # No script enables the unit: it is for teams, and needs the set-up of docs/teams.md.
    contents:
      - {src: packaging/tapgate.service, dst: /usr/lib/systemd/system/tapgate.service}
      - {src: build/man/*, dst: /usr/share/man/man1}
      - {src: build/completions/tapgate.bash, dst: /usr/share/bash-completion/completions/tapgate}
      - {src: build/completions/_tapgate, dst: /usr/share/zsh/vendor-completions/_tapgate}
      - {src: build/completions/tapgate.fish, dst: /usr/share/fish/vendor_completions.d/tapgate.fish}
      - {src: LICENSE, dst: /usr/share/doc/tapgate/copyright}
      - {src: README.md, dst: /usr/share/doc/tapgate/README.md}
      - {src: docs/*, dst: /usr/share/doc/tapgate/docs}

checksum:
  name_template: checksums.txt

release:
  draft: true
  prerelease: auto
