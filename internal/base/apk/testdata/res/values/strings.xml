<resources>
  <string name="action_send">Send</string>
  <string name="submit">Submit</string>
  <string name="voice_call">Voice call</string>
  <string name="delete">Delete</string>
  <string name="discard">@string/delete</string>
  <string name="close">Close</string>
  <string name="deny">Don\'t allow</string>
  <string name="call_person">Call %s</string>
  <string name="call_all">Call everyone</string>
  <string name="pay">Pay %1$s to %2$s</string>
  <string name="progress">%d%% done</string>
  <string name="part">%1$s of %2$s</string>
  <string name="buy"><b>Buy</b> now</string>
  <string name="open">打开</string>
  <plurals name="likes">
    <item quantity="one">%d like</item>
    <item quantity="other">%d likes</item>
  </plurals>
  <string-array name="periods">
    <item>Weekly</item>
    <item>Monthly</item>
  </string-array>
</resources>
