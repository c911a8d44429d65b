<resources>
  <string name="delete">Διαγραφή</string>
</resources>
