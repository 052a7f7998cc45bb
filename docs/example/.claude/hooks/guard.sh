#!/usr/bin/env bash
command=$(jq -r '.tool_input.command // ""')
if echo "$command" | grep -qE 'git +push.*(--force|-f)\b'; then
  echo "BLOCKED: history is shared. Use git revert." >&2
  exit 1
fi
