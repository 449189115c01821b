#!/usr/bin/env bash
#SBATCH --requeue
#SBATCH --open-mode=append
#@directives@

#@setup@

#@settings@
: "${max_restarts:?}" "${max_requeues:?}" "${records:?}" "${launch:?}"

export HF_HUB_OFFLINE=1 # The models were fetched before queueing.
records=$records/$SLURM_JOB_ID
mkdir -p "$records" && touch "$records/events" || exit

note() { echo "$1" >>"$records/events"; }
count() { grep --count --line-regexp "$1" "$records/events"; }

# Slurm's own restarts that this script did not see coming are dead nodes.
give_up_if_failing() {
  local failures=$(($(count crash) + ${SLURM_RESTART_COUNT:-0} - $(count stop)))
  ((failures <= max_restarts)) && return
  echo "Giving up after $failures dead ranks or nodes (slurm.max_restarts). Submit again to resume."
  exit 1
}

requeue() {
  if ((${SLURM_RESTART_COUNT:-0} >= max_requeues)); then
    echo "Not requeueing more than $max_requeues times (slurm.max_requeues). Submit again to resume."
  else
    echo "Requeueing."
    scontrol requeue "$SLURM_JOB_ID"
  fi
  exit 75
}

# USR1 warns of the time limit. TERM is a cancellation, or a pre-emption that Slurm requeues itself.
signal=
launcher=
stop() {
  [[ -n $signal ]] || note stop
  [[ $signal == TERM ]] || signal=$1
  [[ -z $launcher ]] || kill -USR1 "$launcher" 2>/dev/null
}
trap 'stop USR1' USR1
trap 'stop TERM' TERM

while [[ -z $signal ]]; do
  give_up_if_failing
  rm -f "$records/exit-code"
  "${launch[@]}" --slurm-records "$records" &
  launcher=$!
  while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done # A trap ends a wait early.

  # The launcher's own code cannot tell a failed task from a failed launch.
  case $(cat "$records/exit-code" 2>/dev/null) in
    [012]) exit "$(<"$records/exit-code")" ;;
    75) [[ -n $signal ]] || stop USR1 ;;
    *) [[ -n $signal ]] || { note crash && echo "A rank died, or the launch failed."; } ;;
  esac
done
[[ $signal == TERM ]] && exit 75
requeue
