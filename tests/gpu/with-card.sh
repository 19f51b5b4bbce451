#!/bin/sh
# Runs a command if there is an NVIDIA card, and else tells ctest to skip it. wavetank is not asked, or a
# broken engine would skip its own tests.
for device in /dev/nvidia[0-9]* /dev/dxg; do
  if [ -e "$device" ]; then exec "$@"; fi
done
echo "no NVIDIA card"
exit 77
