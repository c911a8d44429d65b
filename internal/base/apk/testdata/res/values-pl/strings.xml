<resources>
  <plurals name="likes">
    <item quantity="few">%d polubienia</item>
  </plurals>
</resources>
