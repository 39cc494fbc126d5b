# For any other scheduler. Change the command to yours, which gets the job script as its last
# argument. This one is for PBS Pro. Jobs with a GPU also have {resources.gpu}.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime={resources.runtime}:00
jobs: 100
cores: 8  # the most that one job or group of jobs asks for
local-cores: 2
retries: 2
latency-wait: 60
group-components: {fits: 8, figures: 16, exports: 8}
default-resources:
  mem_mb: 2000
  runtime: 20
