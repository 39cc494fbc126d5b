# For any other scheduler. Change the three commands to yours. These are for PBS Pro.
executor: cluster-generic
# It gets the job script, and prints the job's id.
cluster-generic-submit-cmd: >-
  qsub -V -l walltime={resources.runtime}:00
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb$([ {resources.gpu} = 0 ] || echo :ngpus=1)
# It gets the id, and prints running, success or failed. A job that was killed is then retried.
cluster-generic-status-cmd: >-
  status() { case "$(qstat -fx "$1")" in
  *"job_state = F"*"Exit_status = 0"*) echo success ;;
  *"job_state = F"* | "") echo failed ;;
  *) echo running ;;
  esac; }; status
# It gets the ids when a run is interrupted.
cluster-generic-cancel-cmd: qdel
jobs: 100
cores: 8  # the most that one job or group of jobs asks for
local-cores: 2
retries: 2
latency-wait: 60
group-components: {fits: 8, figures: 16, exports: 8}
default-resources:
  mem_mb: 2000
  runtime: 20
  gpu: 0
