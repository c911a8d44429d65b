<resources>
  <string name="open">Open</string>
</resources>
