# `tapgate plugin test` runs each of these on a new simulated phone.
- name: reads without asking
  run: myplugin.get

- name: sets once it is approved
  run: myplugin.set
  params: {seconds: 120}
  decisions: [approve]
  want:
    summary: Keep the screen on for 120 seconds
    data: {seconds: 120}

- name: does not run if it is denied
  run: myplugin.set
  params: {seconds: 120}
  decisions: [deny]
  want: {state: denied}
