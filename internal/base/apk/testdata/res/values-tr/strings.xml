<resources>
  <string name="delete">Sil</string>
  <string name="pay">%2$s kişisine %1$s öde</string>
</resources>
