<resources>
  <string name="close">Schließen</string>
</resources>
