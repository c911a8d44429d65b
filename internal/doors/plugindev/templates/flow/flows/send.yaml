appId: com.google.android.apps.messaging
---
- launchApp
- tapOn:
    id: conversation_name
    text: ${to}
- tapOn:
    locator: field
- inputText: ${text}
# tapgate taps only once the screen shows ${to}, and the field holds exactly ${text}.
- tapOn:
    locator: send
# If this fails, the outcome is unknown.
- assertVisible:
    id: message_text
    text: ${text}
