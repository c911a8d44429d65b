version: "2"
linters:
  default: standard
  disable: [govet] # .ci/run has go vet itself
  enable: [depguard, errorlint, forbidigo, misspell, nilerr, unconvert, usestdlibvars]
  settings:
    staticcheck:
      # ST1005: errors for people and agents are whole sentences.
      checks: [all, -ST1000, -ST1003, -ST1005, -QF1008]
    # Only the executor can let something run: see docs/architecture.md.
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^(fleet\.Phone\.Rig|adb\.Client\.Device)$', msg: 'only the executor changes a phone; read it through observe.Phone.Device'}
        - {pattern: '^ledger\.Ledger\.(Create|Resume|Change|Insist)$', msg: 'only the executor moves a request; others may End it'}
        - {pattern: '^store\.(Store|Requests)\.Save$', msg: only the ledger writes a request}
    depguard:
      rules:
        doors:
          files: ["**/adb/**", "**/core/**", "**/plugins/**", "**/tui/**", "**/themes/**", "**/internal/base/**", "**/internal/store/**", "!$test"]
          deny:
            - {pkg: github.com/tapgate/tapgate/internal/doors, desc: nothing low imports a door}
        adb:
          files: ["**/adb/**", "!$test"]
          deny:
            - {pkg: github.com/tapgate/tapgate/core, desc: adb knows nothing of the gate}
            - {pkg: github.com/tapgate/tapgate/plugins, desc: adb knows no app}
            - {pkg: github.com/tapgate/tapgate/internal/plugins, desc: adb knows no app}
            - {pkg: github.com/tapgate/tapgate/tui, desc: adb knows no terminal}
        core:
          files: ["**/core/**", "**/internal/store/**", "!$test"]
          deny:
            - {pkg: github.com/tapgate/tapgate/plugins, desc: core knows no app}
            - {pkg: github.com/tapgate/tapgate/internal/plugins, desc: core knows no app}
            - {pkg: github.com/tapgate/tapgate/tui, desc: core knows no terminal}
            - {pkg: github.com/modelcontextprotocol, desc: core knows no wire protocol for agents}
        plugins:
          files: ["**/plugins/**", "!$test"]
          deny:
            - {pkg: github.com/tapgate/tapgate/tui, desc: plugins know no terminal}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path: '_test\.go$|/storetest/'}
      - {linters: [forbidigo], path-except: '^core/', text: changes a phone}
      - {linters: [forbidigo], path: 'core/internal/(executor|observe|fleet)/', text: changes a phone}
      - {linters: [forbidigo], path: 'core/internal/(executor|ledger)/', text: moves a request}
      - {linters: [forbidigo], path: core/internal/ledger/, text: writes a request}
