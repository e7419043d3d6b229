# shellcheck shell=bash
# What `make` and `tour` share.

RULE='Run the tests with bin/test, not pytest.'

# Creates the repository `app` in the current folder and enters it. Its remote is `app.git` beside it, behind an SSH address
# that a shell function serves without a network.
new_project() {
  git init -q --bare -b main app.git
  git init -q -b main app
  cd app || exit
  git commit -q --allow-empty -m Start
  git remote add origin example.invalid:app.git
  git config ssh.variant simple
  # shellcheck disable=SC2016
  git config core.sshCommand 'serve() { cd .. && eval "$2"; }; serve'
}

# hook SESSION EVENT [MORE-KEYS]: calls the hook as Claude Code does.
hook() {
  echo "{\"session_id\":\"$1\",\"hook_event_name\":\"$2\",\"cwd\":\"$PWD\"${3:+,$3}}" | takeback hook claude-code >/dev/null
}

# session DAY INSTRUCTIONS: begins Claude Code's transcript of the session `day-DAY`, in March 2020.
session() {
  local folder=$HOME/.claude/projects/${PWD//[^a-zA-Z0-9]/-}
  mkdir -p "$folder"
  day=$1 calls=0 transcript=$folder/day-$1.jsonl
  row '"type":"user","message":{"content":"Check that the tests pass."}'
  row '"type":"attachment","attachment":{"type":"instructions","files":[{"content":"'"$2"'"}]}'
}

# row KEYS: adds a line to that transcript.
row() {
  echo "{$1,\"cwd\":\"$PWD\",\"sessionId\":\"day-$day\",\"timestamp\":\"2020-03-${day}T09:00:00Z\"}" >>"$transcript"
}

# call TOOL INPUT IS-ERROR OUTPUT: adds a tool call and its result.
call() {
  calls=$((calls + 1))
  row '"type":"assistant","message":{"content":[{"type":"tool_use","id":"c'$calls'","name":"'"$1"'","input":'"$2"'}]}'
  row '"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c'$calls'","is_error":'"$3"',"content":"'"$4"'"}]}'
}

succeeds() { call Bash "{\"command\":\"$1\"}" false ""; }
is_not_found() { call Bash "{\"command\":\"$1\"}" true "Exit code 127\\nbash: ${1%% *}: command not found"; }

# The id of the rule that was recorded last.
last_rule() { grep '"applied"' .lisa/FINDINGS.jsonl | tail -n 1 | grep -o '"obs_id":"[^"]*' | cut -d '"' -f 4; }
