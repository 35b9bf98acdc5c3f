#!/bin/bash
# Runs a study on Slurm, and requeues itself at the time limit until the study is finished.
# Copy it, edit the top part, and pass it the arguments of `spectrial run`:
#
#     sbatch study.sbatch job.yaml --out results
#
#SBATCH --job-name=spectrial
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

program=spectrial
arguments=("$@")
launcher=srun # or mpirun
requeues=10

set_up() {
    : # module load openmpi
}

# ---- Nothing below needs editing ----

resumable=75
warned=
child=

# The shell gets Slurm's warning and passes it on. It cannot exec, since it has to requeue.
# SIGTERM goes on as a warning too, because srun would answer it by killing the ranks.
trap 'warned=yes; [[ -z $child ]] || kill -USR1 "$child" 2>/dev/null' USR1 TERM
set_up || exit

# OpenBLAS starts its threads as it loads, before the program can say otherwise.
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
# Under sbatch --export=NONE, the ranks would get none of this environment.
export SLURM_EXPORT_ENV=ALL

if [[ $launcher == mpirun ]]; then
    launch=(mpirun --bind-to none)
else
    # srun does not inherit --cpus-per-task, and would let the others wait for a dead rank.
    launch=(srun --mpi=pmix --kill-on-bad-exit=1
        ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"})
fi

status=$resumable
if [[ -z $warned ]]; then
    summary=$(mktemp) || exit
    "${launch[@]}" "$program" run "${arguments[@]}" >"$summary" &
    child=$!
    while kill -0 "$child" 2>/dev/null; do wait "$child"; done
    wait "$child"
    status=$?
    # srun can report success when no rank started, but only a finished study prints a summary.
    if ((status == 0)) && [[ ! -s $summary ]]; then status=1; fi
    cat "$summary"
    rm -f "$summary"
fi
# A warning that comes while the ranks are starting kills them.
if [[ -n $warned ]] && ((status > 128)); then status=$resumable; fi

# One element of an array has the id of the whole array, so each is named by its index.
job_id=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
# A job that was cancelled, or that Slurm is requeueing itself, is no longer RUNNING.
if ((status == resumable)) && [[ $(squeue -h --jobs="$job_id" -o %T) == RUNNING ]]; then
    if ((${SLURM_RESTART_COUNT:-0} < requeues)); then
        echo "spectrial: requeueing, $((${SLURM_RESTART_COUNT:-0} + 1)) of $requeues" >&2
        scontrol requeue "$job_id"
    else
        echo "spectrial: all $requeues requeues are used; submit again to resume" >&2
    fi
fi
exit "$status"
