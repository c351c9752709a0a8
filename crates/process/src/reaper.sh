# Ends one command's processes when its standard input closes, as it does when the host dies.
# It reads the command's mark, then its session, then questions: "over" dismisses it, and any
# other line is answered with the ids of the processes that are left.

# A process belongs if it carries the mark, is in the session, or is or descends from one in $1.
members() {
  known=none
  for id in $1; do known="$known|$id"; done
  if [ -r /proc/self/environ ]; then
    grep -lsaE "$mark|^($known) \(.*\) [^Z] |\) [^Z] (($known) |[0-9]+ [0-9]+ $session )" \
      /proc/[0-9]*/environ /proc/[0-9]*/stat | cut -d/ -f3 | sort -u
  else
    # Listed first, so that the search does not find itself.
    all=$(ps -axEww -o stat= -o pid= -o ppid= -o pgid= -o command=)
    printf '%s\n' "$all" | grep -av '^Z' |
      grep -aE "$mark|^[^ ]+ +(([0-9]+ +)?($known) |[0-9]+ +[0-9]+ +$session )" | awk '{print $2}'
  fi
}

trap '' HUP INT PIPE
read -r mark || exit
read -r session || session=none
while read -r question; do
  [ "$question" = over ] && exit
  # One look can miss a process that forks and exits meanwhile, as daemons do.
  left=$(members)
  echo ${left:-$(members)}
done

left=$(members "$(members "$(members)")")
kill -s TERM $left
round=0
while left=$(members "$left") && [ -n "$left" ] && [ $round -lt 60 ]; do
  round=$((round + 1))
  [ $round -gt 30 ] && kill -s KILL -- "-$session" $left
  sleep 0.05
done
