#!/usr/bin/env bash
# Stands in for PBS Pro's qsub and qstat, under whichever name it is called.
# It kills the first training job before that has run, as a scheduler would over a limit.
mkdir -p pbs
if [ "$(basename "$0")" = qsub ]; then
    script=${*: -1}
    echo "$*" >> pbs/submitted
    if grep -q train_model "$script" && mkdir pbs/killed 2> /dev/null; then
        echo 271 > "pbs/$$"
    else
        (sh "$script"; echo $? > "pbs/$$") > /dev/null 2>&1 &
    fi
    echo $$
elif [ -s "pbs/$2" ]; then
    printf 'Job Id: %s\n    job_state = F\n    Exit_status = %s\n' "$2" "$(cat "pbs/$2")"
else
    printf 'Job Id: %s\n    job_state = R\n' "$2"
fi
