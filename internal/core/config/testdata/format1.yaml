# Every key of the first release. Later releases must read this file as it is.
adb:
  serial: emulator-5554
  servers:
    - {name: lab, address: "lab-host:5037"}
  groups:
    pixels: ["pixel*", spare]
approval: {timeout: 10m, wait: 1m30s}
policy:
  - {effect: deny, app: "com.examplebank.*", reason: "never the bank"}
  - effect: ask
    agent: nightly
    device: pixels
    channel: http
    roles: [owner]
  - {effect: allow, risk: commit, capability: messages.send}
commit_words: [redeem, "cash out"]
limits:
  messages.send: {limit: 20, per: 1h}
budgets:
  - {agent: "claude*", steps: 200, time: 15m, window: 2h}
journal: {max_age: 30d, max_size: 500MB}
store: postgres://tapgate@db-host/tapgate
plugins:
  myapp: {enabled: true, package: "file:../my-plugin", pageSize: 25}
  telegram: {enabled: false}
console:
  theme: dracula
  picture: wireframe
  keys:
    approve: [a, "y"]
