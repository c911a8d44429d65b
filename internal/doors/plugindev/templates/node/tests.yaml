# `tapgate plugin test` runs each of these on a new simulated phone.
- name: reads the battery without asking
  run: myplugin.battery

- name: sends once it is approved
  run: myplugin.send
  params: {to: "+15550100", text: see you at six}
  decisions: [approve]
  want:
    summary: Send "see you at six" to +15550100
    data: {to: "+15550100"}
    effects: ['sent text="see you at six" to="+15550100"']

- name: touches nothing if it is denied
  run: myplugin.send
  params: {to: "+15550100", text: see you at six}
  decisions: [deny]
  want: {state: denied, inputs: []}
