<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="com.example.chat">
  <uses-sdk android:minSdkVersion="32"/>
</manifest>
