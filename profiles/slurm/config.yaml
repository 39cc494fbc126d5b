# snakemake results/all --profile profiles/slurm --configfile study.yaml
# Memory and time come from the rules: they follow the corpus's size and double with each retry.
executor: slurm
jobs: 100
cores: 8  # the most that one job or group of jobs asks for
local-cores: 2
retries: 2
latency-wait: 60
group-components: {fits: 8, figures: 16, exports: 8}
default-resources:
  mem_mb: 2000
  runtime: 20
  # slurm_account: my_account
  # slurm_partition: my_partition
