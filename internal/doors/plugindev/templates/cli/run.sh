#!/bin/sh
# Prints one JSON value, or exits with anything but 0. tapgate sets
# ANDROID_SERIAL, so adb reaches the phone that the request is for.
set -eu

case $1 in
get) ;;
set) adb shell settings put system screen_off_timeout "$(($2 * 1000))" ;;
*) echo "unknown command: $1" >&2; exit 2 ;;
esac

millis=$(adb shell settings get system screen_off_timeout)
echo "{\"seconds\": $((millis / 1000))}"
