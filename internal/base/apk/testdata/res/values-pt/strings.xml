<resources>
  <string name="action_send">Enviar</string>
  <string name="submit">Enviar</string>
  <string name="voice_call">Ligação de voz</string>
  <string name="discard">Descartar</string>
  <string name="deny">Não permitir</string>
  <string name="call_person">Ligar para %s</string>
  <string name="call_all">Ligar para todos</string>
  <string name="progress">%d%% concluído</string>
  <string name="part">%1$s de %2$s</string>
  <string name="buy"><![CDATA[<b>Comprar</b> agora]]></string>
  <plurals name="likes">
    <item quantity="one">%d curtida</item>
    <item quantity="other">%,d curtidas</item>
  </plurals>
  <string-array name="periods">
    <item>Semanal</item>
    <item>Mensal</item>
  </string-array>
</resources>
